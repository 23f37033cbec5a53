#include <QApplication>
#include <QClipboard>

#include "app/catalogue.hpp"
#include "io/jobs/recipe/run.hpp"
#include "tests/io/files.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {
namespace {

class Cook : public User {
 public:
  void save_recipe(const std::string& name) {
    show_tab("History");
    click("Save as a recipe...");
    answer_with(folder / name);
  }

  io::RecipeOutcome run_recipe(const std::string& name) const {
    Context context = usual_context();
    io::ResultsFolder results(folder / "again");
    return io::run_recipe({io::read_recipe(folder / name), catalogue().tasks, {}}, results, {}, context);
  }

  void draw_strokes() {
    press(Qt::Key_D);
    draw({{12, 20, 10}, {17, 20, 10}});
    draw({{5, 10, 10}, {25, 10, 10}, {25, 30, 10}, {5, 30, 10}, {5, 11, 10}});
  }
};

}  // namespace

TEST_CASE_METHOD(Cook,
                 "a recipe saved from the history repeats its results exactly, also from work that was reopened") {
  open(tissue_blocks({48, 40, 20}, 2));
  choose("task", "Bias correction");
  run_task();
  type("classes", "4");
  run_task();
  choose("task", "Watershed");
  choose("input", "Bias corrected");
  run_task();
  choose("task", "Objects from strokes");
  draw_strokes();
  choose("input", "scan");
  run_task();
  save_and_reopen();

  save_recipe("mine.recipe");
  CHECK_THAT(read_text(folder / "mine.recipe"),
             ContainsSubstring("--classes 4") && ContainsSubstring("watershed bcfcm.corrected"));
  const io::RecipeOutcome again = run_recipe("mine.recipe");
  REQUIRE(again.steps.size() == 3);
  int compared = 0;
  for (const Layer& layer : model().document.layers()) {
    if (layer.origin.task.empty()) continue;
    const auto step = std::ranges::find(again.steps, layer.origin.task, &io::FinishedStep::name);
    REQUIRE(step != again.steps.end());
    CHECK(largest_difference(step->outcome.result.voxels(layer.origin.product), layer_voxels(layer)) == 0);
    ++compared;
  }
  CHECK(compared >= 5);

  click("Copy as Python");
  settle();
  CHECK_THAT(QApplication::clipboard()->text().toStdString(),
             ContainsSubstring("tessera.watershed(bcfcm.corrected") &&
                 ContainsSubstring("work.tessera\", layer=\"Strokes\")"));
}

TEST_CASE_METHOD(Cook, "clean-ups that stand are steps of the recipe, with their locks, and edits by hand are not") {
  const auto clean = [&](const QString& command, const QString& box, const QString& value) {
    trigger(command);
    type(box, value);
    settle();
  };
  open(tissue_blocks({48, 40, 20}, 2));
  choose("task", "Bias correction");
  run_task();
  clean("Smooth...", "smooth", "2");
  const LayerId mine = layer_called("My labels").id;
  LabelStyles styles = layer_called("My labels").styles();
  styles.at(2).locked = true;
  model().document.set("Lock label", mine, &Labelling::styles, styles);
  clean("Grow or shrink", "margin", "-1");
  clean("Grow or shrink", "margin", "-3");
  press(QKeySequence::Undo);
  save_and_reopen();

  std::string warned;
  model().said.listen(&window, [&](ui::Severity severity, const QString& words) {
    if (severity == ui::Severity::warning) warned += words.toStdString();
  });
  save_recipe("mine.recipe");
  const io::RecipeOutcome again = run_recipe("mine.recipe");
  REQUIRE(again.steps.size() == 3);
  const Image cleaned = layer_called("My labels").image;
  CHECK(largest_difference(again.steps[2].outcome.result.voxels("labels"), cleaned) == 0);
  CHECK(largest_difference(again.steps[0].outcome.result.voxels("labels"), cleaned) > 0);
  CHECK(warned.empty());

  model().make_current(layer_called("My labels").id);
  press(Qt::Key_5);
  drag({2, 2, 10}, {45, 38, 10});
  save_recipe("edited.recipe");
  CHECK(read_text(folder / "edited.recipe") == read_text(folder / "mine.recipe"));
  CHECK_THAT(warned, ContainsSubstring("edits by hand"));
}

TEST_CASE_METHOD(Cook, "a copied script tells apart the strokes of two images") {
  for (const char* name : {"first.nii", "second.nii"}) {
    open(tissue_blocks({48, 40, 20}, 2), name);
    draw_strokes();
    draw({{14, 15, 10}, {14, name[0] == 'f' ? 24 : 20, 10}});
    run_task();
  }
  show_tab("History");
  click("Copy as Python");
  click("Save and copy");
  answer_with(folder / "work.tessera");
  CHECK_THAT(QApplication::clipboard()->text().toStdString(),
             ContainsSubstring("image=1, layer=\"Strokes\")") && ContainsSubstring("image=2, layer=\"Strokes\")"));
  const Image second = test::open(folder / "work.tessera", {.image = 2, .layer = "Strokes"});
  CHECK(largest_difference(second, model().document.strokes(model().source_id())->image) == 0);
}

TEST_CASE_METHOD(Cook, "strokes that have changed since their run are not passed off as its input") {
  open(tissue_blocks({48, 40, 20}, 2));
  draw_strokes();
  run_task();
  draw({{14, 15, 10}, {14, 24, 10}});
  save_recipe("mine.recipe");
  CHECK_FALSE(std::filesystem::exists(folder / "mine.recipe"));
  CHECK_THAT(words_in("banner text"), ContainsSubstring("run that task again"));
}

TEST_CASE_METHOD(Cook, "run a shipped recipe on the samples, and find its results as layers and files") {
  trigger("Organs...");
  click("Try it on the built-in samples");
  type("Results", QString::fromStdString(folder / "out"));
  settle();
  CHECK(layer_called("organs: Cleaned").style(4).name == "Liver");
  CHECK(model().source()->image.metadata().modality == "CT");
  CHECK(std::filesystem::exists(folder / "out/organs.dcm"));
}

}  // namespace tessera::test
