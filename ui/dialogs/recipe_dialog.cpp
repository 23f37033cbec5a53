#include "ui/dialogs/recipe_dialog.hpp"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>

#include "ui/dialogs/dialogs.hpp"
#include "ui/dialogs/file_dialogs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

QLineEdit* add_path_row(QFormLayout& form, const QString& title, const QString& help, const io::Path& path,
                        QFileDialog::FileMode mode) {
  QLineEdit* box = make_line(title, help, help);
  box->setText(QFile::decodeName(path.c_str()));
  box->setMinimumWidth(460);
  QPushButton* browse = make_button("Choose...", "One file of a DICOM series stands for the series.", [=] {
    ask_for_files(box->window(), title, mode, {}, [box](const QStringList& paths) { box->setText(paths.at(0)); });
  });
  browse->setAutoDefault(false);
  form.addRow(make_label(title), make_row({box, browse}));
  return box;
}

/// The flags that chose the image on show, as keys for an input. Lists have commas between.
void add_choices(io::RecipeInputs& inputs, const std::string& name, const OpenOptions& shown) {
  for (const OpenOption& option : open_options()) {
    for (const std::string& spelling : option.spellings(shown)) {
      std::string& value = inputs[name + "-" + option.name];
      value += (value.empty() ? "" : ",") + spelling;
    }
  }
}

}  // namespace

void ask_for_recipe_inputs(QWidget* window, const io::Recipe& recipe, const std::optional<FileSource>& shown,
                           const std::function<void(const RecipeOrder&)>& chosen) {
  auto* files = new QWidget;
  auto* results = new QWidget;
  auto* form = flush_layout<QFormLayout>(files);
  std::vector<QLineEdit*> boxes;
  for (const io::Recipe::Input& input : recipe.inputs) {
    const io::Path usual = !input.file.empty()      ? recipe.folder / input.file
                           : boxes.empty() && shown ? shown->path
                                                    : io::Path();
    boxes.push_back(add_path_row(*form, qt(input.name), qt(input.help), usual, QFileDialog::ExistingFile));
  }
  QCheckBox* samples = make_check("Try it on the built-in samples", "They are written among the results.",
                                  [files](bool on) { files->setEnabled(!on); });
  QLineEdit* folder = add_path_row(*flush_layout<QFormLayout>(results), "Results", "The folder for the results", {},
                                   QFileDialog::Directory);

  const auto accepted = [=] {
    RecipeOrder order{{}, std::filesystem::absolute(path_of(folder->text())), samples->isChecked()};
    for (std::size_t i = 0; i < boxes.size() && !order.samples; ++i) {
      const io::Recipe::Input& input = recipe.inputs[i];
      const io::Path path = path_of(boxes[i]->text());
      if (!input.file.empty() && path == recipe.folder / input.file) continue;
      order.inputs[input.name] = path;
      if (shown && path == shown->path) add_choices(order.inputs, input.name, shown->options);
    }
    chosen(order);
  };
  QDialog& dialog =
      ask_with(window, "Run a recipe", {make_paragraph(qt(recipe.about), ""), files, samples, results}, accepted);
  samples->setVisible(std::ranges::none_of(recipe.inputs, [](const auto& input) { return input.sample.empty(); }));

  const auto enable = [=, go = dialog.findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok)] {
    const auto is_filled = [](const QLineEdit* box) { return !box->text().isEmpty(); };
    go->setEnabled(is_filled(folder) && (samples->isChecked() || std::ranges::all_of(boxes, is_filled)));
  };
  for (const QLineEdit* box : dialog.findChildren<QLineEdit*>())
    QObject::connect(box, &QLineEdit::textChanged, &dialog, enable);
  QObject::connect(samples, &QCheckBox::toggled, &dialog, enable);
  enable();
}

}  // namespace tessera::ui
