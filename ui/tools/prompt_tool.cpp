#include <QProgressBar>

#include "core/base/text.hpp"
#include "core/document/frame_edits.hpp"
#include "core/document/frames.hpp"
#include "core/document/prompt_edits.hpp"
#include "core/image/frames.hpp"
#include "ui/dialogs/models_dialog.hpp"
#include "ui/theme.hpp"
#include "ui/tools/editing_tools.hpp"
#include "ui/tools/prompt_marks.hpp"
#include "ui/tools/prompt_runs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

Prompt click_at(Voxel voxel, bool excludes = false) {
  return {.low = centre_of(voxel), .label = 1, .excludes = excludes};
}

/// Voxels spread over a part of a slice, about half a tile apart, and those nearest its middle first.
std::vector<Voxel> spread_over(Box part) {
  constexpr int apart = 480;
  constexpr int most_along = 3;
  const Voxel middle = part.outer({part.size.x / 2, part.size.y / 2, part.size.z / 2});
  std::vector<Voxel> all{middle};
  const Extent counts{std::min(ceil_div(part.size.x, apart), most_along),
                      std::min(ceil_div(part.size.y, apart), most_along), 1};
  for (int i = 0; i < counts.count(); ++i) {
    const auto place = [&](int axis) {
      const int step = std::min(apart, part.size[axis] / counts[axis]);
      return middle[axis] + (2 * counts.voxel(i)[axis] + 1 - counts[axis]) * step / 2;
    };
    all.push_back({place(0), place(1), middle.z});
  }
  std::ranges::stable_sort(all, {}, [&](Voxel at) { return length(centre_of(at) - centre_of(middle)); });
  return all;
}

class PromptTool : public Tool {
 public:
  PromptTool(const Catalogue& catalogue, Model& model, Editing& editing)
      : Tool(model, {"Prompt", "prompt",
                     "Click an object or drag a box around it. More clicks add to it, and with Shift take away. Return "
                     "accepts, and Esc starts again."}),
        editing_(editing),
        runs_(catalogue, model) {
    settling_.setSingleShot(true);
    QObject::connect(&settling_, &QTimer::timeout, &runs_, [this] { look_ahead(); });
    model.redraw.listen(&runs_, [this] { follow_view(); });
    runs_.failed.listen(&runs_, [this](const QString& cause) { fail(cause); });
    runs_.busy_changed.listen(&runs_, [this] { show_state(); });
    runs_.progressed.listen(
        &runs_, [this](const Progress& progress) { progress_->setValue(qRound(1000 * progress.fraction)); });
  }

  std::optional<Feed> feed() const override {
    const auto arguments = [this] { return taken_.empty() ? Arguments() : taken_.arguments(model()); };
    return Feed{
        .as_made = {}, .button = "Click or box", .layer = {}, .value = {}, .offered = {}, .arguments = arguments};
  }

  QWidget* make_options() override {
    each_new_ =
        make_check("New label each", "Otherwise objects join the current label.", [this](bool) { show_state(); });
    each_new_->setChecked(true);
    each_new_->setFocusPolicy(Qt::TabFocus);
    chooser_ = editing_.make_label_chooser();
    accept_ = make_action(&runs_, "Accept", {}, "Take the outline into My labels (Return).", [this] { confirm(); });
    by_slices_ = make_action(
        &runs_, "Through the slices", {},
        "Follow the object through the volume, and accept it with strokes that you can correct (Shift+Return).",
        [this] { follow("slices"); });
    by_frames_ = make_action(&runs_, "Through the frames", {},
                             "Follow the object through the series, and accept it in every frame.",
                             [this] { follow("frames"); });
    stop_ =
        make_action(&runs_, "Stop", {}, "Stop following it. Nothing is changed (Esc).", [this] { stop_following(); });
    progress_ = new QProgressBar;
    progress_->setMaximum(1000);
    progress_->setTextVisible(false);
    progress_->setFixedWidth(90);
    state_ = make_label({}, "note");
    state_->setObjectName("prompt state");
    state_->setMinimumWidth(state_->fontMetrics().horizontalAdvance("Reading the image..."));
    options_ = make_row({each_new_, chooser_, button(accept_), button(by_slices_), button(by_frames_), progress_,
                         button(stop_), state_});
    show_state();
    return options_;
  }

  void set_active(bool active) override {
    active_ = active;
    seen_.reset();
    if (active && model().source() && objection().isEmpty()) ask_for_model();
    if (!active && !following_) runs_.cancel();
  }

  bool busy() const override { return runs_.busy(); }
  bool takes_double_clicks() const override { return true; }

  void hover(const Pointer* pointer) override {
    const bool is_free = pointer && taken_.empty() && !pressed_ && !has_failed_ && !pointer->view.sight().linked();
    if (!is_free || !can_mark(*pointer) || !lacking().empty()) {
      if (std::exchange(hovering_, false) && taken_.empty()) show({});
      return;
    }
    axis_ = pointer->view.plane().axis();
    hovering_ = true;
    outline({PromptSlice::shown(model(), axis_), {}, {click_at(pointer->voxel)}});
  }

  void press(const Pointer& pointer) override {
    if (!objection().isEmpty()) return model().said(Severity::hint, objection());
    if (following_ || ask_for_model()) return;
    has_failed_ = false;
    axis_ = pointer.view.plane().axis();
    const bool excludes = pointer.modifiers.testAnyFlags(Qt::ShiftModifier | Qt::ControlModifier);
    pressed_ = {pointer.position, pointer.voxel, excludes, can_mark(pointer)};
    model().select({});
    editing_.feeding(description().name);
  }

  void drag(const Pointer& pointer) override {
    if (!pressed_ || (!pressed_->is_box && QLineF(pressed_->position, pointer.position).length() < 6)) return;
    pressed_->is_box = true;
    const Extent size = model().source()->image.size();
    const PromptSlice in = PromptSlice::shown(model(), axis_);
    Prompt box{.low = {}, .high = Vec3(), .label = 1};
    for (int axis = 0; axis < 3; ++axis) {
      const auto inside = [&](Voxel at) {
        return axis == in.axis ? in.slice : std::clamp(at[axis], 0, size[axis] - 1);
      };
      box.low[axis] = std::min(inside(pressed_->voxel), inside(pointer.voxel));
      (*box.high)[axis] = std::max(inside(pressed_->voxel), inside(pointer.voxel)) + 1;
    }
    take({in, {box}, {}});
  }

  void release() override {
    const std::optional<Press> press = std::exchange(pressed_, std::nullopt);
    if (!press || press->is_box || !press->is_on_data || !model().source()) return;
    const PromptSlice in = PromptSlice::shown(model(), axis_);
    PromptMarks marks = taken_.in == in ? taken_ : PromptMarks{in};
    if (marks.empty() && press->excludes)
      return model().said(Severity::hint, "Click in the object first. Shift then takes parts away.");
    marks.points.push_back(click_at(press->voxel, press->excludes));
    take(marks);
  }

  bool take_key(int key, Qt::KeyboardModifiers modifiers) override {
    const bool follows = (key == Qt::Key_Return || key == Qt::Key_Enter) && modifiers.testFlag(Qt::ShiftModifier);
    if (follows) (by_slices_->isVisible() ? by_slices_ : by_frames_->isVisible() ? by_frames_ : accept_)->trigger();
    if (key == Qt::Key_Escape) following_ ? stop_following() : take({});
    if (key == Qt::Key_Backspace && !following_ && !taken_.empty()) {
      PromptMarks fewer = taken_;
      (fewer.points.empty() ? fewer.boxes : fewer.points).pop_back();
      take(fewer);
    }
    return follows || key == Qt::Key_Escape || key == Qt::Key_Backspace;
  }

  /// An outline that is still being worked out is accepted when it comes.
  void confirm() override {
    if (taken_.empty()) return model().said(Severity::hint, "Click an object first, or drag a box around it.");
    accepting_ = !following_ && (!outline_ || outline_->marks() != taken_);
    if (accepting_) return outline(taken_);
    if (following_ || !outline_) return;
    accept([runs = outline_->runs(),
            this](Label label) { return accept_outline(model().document, model().source_id(), runs, label); },
           by_slices_->isVisible() ? "in this slice. Through the slices takes a whole organ" : "");
  }

  void draw(QPainter& painter, const SliceView& view) const override {
    const auto is_in_view = [&](const PromptSlice& in) {
      return in.axis == view.plane().axis() && in.is_shown(model()) && !model().navigation.turn() &&
             !view.sight().linked();
    };
    const Image& grid = model().source()->image;
    if (outline_ && is_in_view(outline_->marks().in))
      outline_->draw(painter, view, grid, QColor(0x3FE0F0), !taken_.empty());
    if (!taken_.empty() && is_in_view(taken_.in)) taken_.draw(painter, view, grid);
  }

 private:
  struct Press {
    QPointF position;
    Voxel voxel;
    bool excludes = false, is_on_data = false, is_box = false;
  };

  QWidget* button(QAction* action) {
    QWidget* own = button_for(action);
    own->setFocusPolicy(Qt::TabFocus);
    QObject::connect(action, &QAction::visibleChanged, own, [=] { own->setVisible(action->isVisible()); });
    return own;
  }

  QString objection() const {
    if (model().source()->is_overview()) return "This is an overview. Zoom in and use File > Open the part in view.";
    if (model().source()->marks().recording) return "Channel data takes no labels.";
    return model().navigation.turn() ? "Prompts follow the stored slices. Press R to go back to them." : "";
  }

  bool can_mark(const Pointer& pointer) const {
    const PromptSlice in = PromptSlice::shown(model(), pointer.view.plane().axis());
    const Image frame = frame_for(model().document.find(in.layer)->image, in.frame);
    return objection().isEmpty() && frame.size().contains(pointer.voxel) &&
           has_value(frame.view().at(frame.size().offset(pointer.voxel)));
  }

  std::vector<std::string> lacking() const {
    return missing_models(runs_.task(), {{{{}, model().source()->image}}, {}});
  }

  /// Returns whether it had to.
  bool ask_for_model() {
    const std::vector<std::string> names = lacking();
    if (!names.empty()) ask_for_models(options_->window(), names, [this] { look_ahead(); });
    return !names.empty();
  }

  void take(PromptMarks marks) {
    taken_ = std::move(marks);
    accepting_ = false;
    if (taken_.empty()) return show({});
    outline(taken_);
    model().redraw();
  }

  void show(std::optional<PromptOutline> outline) {
    outline_ = std::move(outline);
    model().redraw();
  }

  void outline(const PromptMarks& marks) {
    runs_.wish(marks.request(model()), [this, marks](const Outcome& outcome) {
      const bool is_wanted = taken_.empty() ? hovering_ : marks.in == taken_.in;
      if (!is_wanted || !model().document.find(marks.in.layer)) return;
      tell_of_device(outcome);
      show(PromptOutline(marks, outcome.result.voxels("labels"), model().document.find(marks.in.layer)->image));
      if (accepting_ && marks == taken_) confirm();
    });
  }

  /// Why a GPU that is there was not used is said once.
  void tell_of_device(const Outcome& outcome) {
    const Run& run = outcome.runs.at(0);
    timing_ = qt(text("{} {}", run.device == Device::gpu ? "GPU" : "CPU", duration_text(run.timing.total_ms)));
    for (const std::string& warning : outcome.result.warnings) {
      if (warning.find("CPU ran") != std::string::npos && std::exchange(told_, warning) != warning)
        model().said(Severity::warning, qt(warning));
    }
  }

  void fail(const QString& cause) {
    // The pointer would bring the same failure again and again.
    has_failed_ = true;
    accepting_ = false;
    following_ = false;
    model().said(Severity::error, "No outline could be found: " + cause);
  }

  /// `give` hands the object to a label, and returns how many voxels that gained.
  void accept(const std::function<std::int64_t(Label)>& give, const QString& remark) {
    if (const Layer* layer = model().document.find(taken_.in.layer); layer->display.frame != taken_.in.frame)
      model().show_frame(taken_.in.frame);
    editing_.edit("Accept", [&](HandEdits& edits) {
      const Layer* own = model().assigned();
      const Label current = editing_.current_label();
      const bool is_unused = current != 0 && !labels_in_any_frame(*own).contains(current);
      if (each_new_->isChecked() && !is_unused) editing_.choose_label(edits.new_label());
      const Label label = editing_.label_to_paint(edits);
      const bool gained = give(label) > 0;
      const QString name = qt(model().assigned()->style(label).name);
      model().said(Severity::hint,
                   gained ? QString("Accepted into My labels as %1%2.").arg(name, remark.isEmpty() ? "" : " " + remark)
                          : "Nothing was added: the outline is empty, or all of it has labels already.");
    });
    model().select({});
    hovering_ = false;
    take({});
  }

  void follow(const std::string& through) {
    if (taken_.empty()) return model().said(Severity::hint, "Drag a box around the object first, where it is large.");
    runs_.cancel();
    following_ = true;
    runs_.wish(taken_.request(model(), through), [this, marks = taken_](const Outcome& outcome) {
      following_ = false;
      if (marks != taken_) return;
      tell_of_device(outcome);
      outcome.result.find("strokes") ? accept_volume(outcome.result) : accept_frames(outcome.result);
      for (const std::string& warning : outcome.result.warnings) {
        if (warning != told_) model().said(Severity::warning, qt(warning).replace("Object 1", "The object"));
      }
    });
    show_state();
  }

  void stop_following() {
    following_ = false;
    runs_.cancel();
    show_state();
  }

  void accept_volume(const TaskResult& result) {
    const auto in_frame = [&](const char* output) { return frame_for(result.voxels(output), taken_.in.frame); };
    const auto give = [&](Label label) {
      const std::int64_t gained = accept_with_strokes(model().document, model().source_id(),
                                                      runs_of(in_frame("labels")), in_frame("strokes"), label);
      // They are solid, and would hide the anatomy when they come back into sight.
      model().change_display(model().document.strokes(model().source_id())->id, [](Display& display) {
        display.visible = false;
        display.opacity = 0.3;
      });
      return gained;
    };
    accept(give, "in all its slices. The Strokes tool (D) corrects it");
  }

  void accept_frames(const TaskResult& result) {
    const auto give = [&, start = taken_.in.frame](Label label) {
      const Image all = result.voxels("labels");
      std::int64_t gained = 0;
      if (!model().assigned()->label_frames())
        separate_frames(model().document, model().assigned()->id, home_frame(*model().assigned(), start));
      for (int frame = 0; frame < all.frames(); ++frame) {
        model().show_frame(frame);
        gained += accept_outline(model().document, model().source_id(), runs_of(all.frame(frame)), label);
      }
      model().show_frame(start);
      return gained;
    };
    accept(give, "in each frame");
  }

  /// Marks go with their image, and a view that has come to rest is worth its embeddings.
  void follow_view() {
    if (const Layer* layer = model().document.find(taken_.in.layer);
        !taken_.empty() && (!layer || layer->opened_id() != model().source_id())) {
      taken_ = {};
      outline_.reset();
      if (std::exchange(following_, false)) runs_.cancel();
    }
    show_state();
    if (!active_ || !model().source()) return;
    if (model().source()->image.size().z == 1) axis_ = 2;
    const std::pair view(PromptSlice::shown(model(), axis_), model().navigation.area_in_view());
    if (std::exchange(seen_, view) != view) settling_.start(60);
  }

  void look_ahead() {
    if (!active_ || following_ || !model().source() || !objection().isEmpty() || !lacking().empty()) return;
    const PromptSlice in = PromptSlice::shown(model(), axis_);
    const Extent size = model().source()->image.size();
    const auto area = model().navigation.area_in_view();
    const std::vector<Voxel> places =
        size.z == 1 && area ? spread_over(box_of(*area, size)) : std::vector{model().navigation.cursor()};
    std::vector<Request> requests;
    // A box needs no data under it, and a small one never reaches into a coarser tile.
    for (const Voxel at : places)
      requests.push_back(
          PromptMarks{in, {{.low = centre_of(at), .high = centre_of(at) + Vec3{1, 1, 1}, .label = 1}}}.request(
              model()));
    runs_.look_ahead(std::move(requests));
  }

  void show_state() {
    if (!options_) return;
    const Layer* source = model().source();
    chooser_->setVisible(!each_new_->isChecked());
    by_slices_->setVisible(source && source->image.size().z > 1 && !following_);
    by_frames_->setVisible(source && source->image.frames() > 1 && !following_);
    for (QAction* action : {accept_, by_slices_, by_frames_}) action->setEnabled(!taken_.empty() && !following_);
    stop_->setVisible(following_);
    progress_->setVisible(following_);
    state_->setText(following_ ? "Following..." : runs_.busy() && !outline_ ? "Reading the image..." : timing_);
  }

  Editing& editing_;
  PromptMarks taken_;
  std::optional<PromptOutline> outline_;  ///< Of those marks, or without any of the pointer.
  std::optional<Press> pressed_;
  int axis_ = 2;  ///< Across the view that the pointer was last in.
  std::optional<std::pair<PromptSlice, std::optional<Rectangle>>> seen_;
  bool active_ = false, hovering_ = false, accepting_ = false, following_ = false, has_failed_ = false;
  std::string told_;
  QString timing_;

  QWidget *options_ = nullptr, *chooser_ = nullptr;
  QCheckBox* each_new_ = nullptr;
  QAction *accept_ = nullptr, *by_slices_ = nullptr, *by_frames_ = nullptr, *stop_ = nullptr;
  QProgressBar* progress_ = nullptr;
  QLabel* state_ = nullptr;
  QTimer settling_;
  PromptRuns runs_;
};

}  // namespace

std::unique_ptr<Tool> prompt_tool(const Catalogue& catalogue, Model& model, Editing& editing) {
  return std::make_unique<PromptTool>(catalogue, model, editing);
}

}  // namespace tessera::ui
