#include "ui/dialogs/models_dialog.hpp"

#include <QProgressBar>

#include "core/base/text.hpp"
#include "io/networks/hub.hpp"
#include "ui/dialogs/file_dialogs.hpp"
#include "ui/jobs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

class ModelsDialog : public QDialog {
 public:
  /// Without `ready` it stays open until it is closed.
  ModelsDialog(QWidget* window, std::vector<network::Pretrained> models, std::function<void()> ready)
      : QDialog(window),
        models_(std::move(models)),
        ready_(std::move(ready)),
        states_(make_paragraph({}, "")),
        fault_(make_paragraph({}, "warning")),
        progress_(new QProgressBar),
        fetch_(make_button("Fetch", "Download what is missing, or carry on with that.", [this] { fetch(); })),
        folder_(make_button("From a folder...", "Take model.safetensors from a folder on this computer.",
                            [this] { import(); })),
        close_(make_button(ready_ ? "Not now" : "Close", "What has arrived is kept for the next time.",
                           [this] { reject(); })) {
    setObjectName("models");
    setWindowTitle(ready_ ? "Fetch a model?" : "Models");
    setAttribute(Qt::WA_DeleteOnClose);
    setMinimumWidth(480);
    fetch_->setProperty("role", "primary");
    fetch_->setDefault(true);
    progress_->setMaximum(1000);
    progress_->setTextVisible(false);
    const QString place = qt(text("Models come from {} once, and are kept in {}. No image leaves this computer.",
                                  io::hub_address(), io::hub_cache().string()));

    QLabel* source = make_paragraph(place);
    auto* layout = new QVBoxLayout(this);
    layout->setSpacing(10);
    for (QWidget* part : std::initializer_list<QWidget*>{states_, source, fault_, progress_,
                                                         make_row({folder_, nullptr, close_, fetch_})})
      layout->addWidget(part);
    jobs_.progressed.listen(
        this, [this](const Progress& progress) { progress_->setValue(qRound(1000 * progress.fraction)); });
    jobs_.failed.listen(this, [this](const QString& cause) {
      show_text(fault_, cause);
      adjustSize();
    });
    jobs_.busy_changed.listen(this, [this] { show_busy(); });
    states_->setObjectName("models wanted");
    show_text(states_, state_lines([](const network::Pretrained&) { return ""; }));
    work([](Context&) {});
  }

 private:
  QString state_lines(const char* (*state_of)(const network::Pretrained&)) const {
    std::vector<std::string> lines;
    for (const network::Pretrained& one : models_) {
      const std::string state = ready_ ? "" : state_of(one);
      lines.push_back(text("{} finds {}.\n{}{}{}", one.title, one.purpose, io::weights_text(one),
                           state.empty() ? "" : ": ", state));
    }
    return qt(joined(lines, "\n\n"));
  }

  void show_busy() {
    progress_->setVisible(jobs_.busy());
    for (QPushButton* button : {fetch_, folder_}) button->setEnabled(!jobs_.busy() && !all_there_);
    if (!jobs_.busy()) close_->setText(ready_ ? "Not now" : "Close");
    if (fetch_->isEnabled()) fetch_->setFocus();
  }

  /// Checking the files afterwards takes a moment too.
  void work(const std::function<void(Context&)>& change) {
    show_text(fault_, {});
    jobs_.start([this, change](Context& context) -> Jobs::Delivery {
      change(context);
      return [this, lines = state_lines(io::state_of), all = std::ranges::all_of(models_, io::has_sound_weights)] {
        states_->setText(lines);
        all_there_ = all;
        if (!all || !ready_) return;
        accept();
        ready_();
      };
    });
  }

  void fetch() {
    close_->setText("Stop");
    work([this](Context& context) {
      for (const network::Pretrained& one : models_) io::fetch_weights(one, context);
    });
  }

  /// The size of the file tells which of several it is meant to be.
  void import() {
    ask_for_files(this, "The folder with model.safetensors", QFileDialog::Directory, {},
                  [this](const QStringList& paths) {
                    work([this, folder = path_of(paths[0])](Context&) {
                      std::error_code ignored;
                      const auto size =
                          static_cast<std::int64_t>(std::filesystem::file_size(folder / "model.safetensors", ignored));
                      const auto meant = std::ranges::find(models_, size, &network::Pretrained::bytes);
                      io::import_weights(meant == models_.end() ? models_[0] : *meant, folder);
                    });
                  });
  }

  const std::vector<network::Pretrained> models_;
  const std::function<void()> ready_;
  bool all_there_ = false;
  QLabel *states_, *fault_;
  QProgressBar* progress_;
  QPushButton *fetch_, *folder_, *close_;
  Jobs jobs_;
};

}  // namespace

std::vector<std::string> missing_models(const Task& task, const Request& request) {
  if (!task.networks) return {};
  Request whole = request;
  whole.arguments = complete(task.parameters, request.arguments);
  std::vector<std::string> names = task.networks->weights(whole);
  std::erase_if(names,
                [](const std::string& name) { return io::find_weights(network::pretrained_named(name)).has_value(); });
  return names;
}

void ask_for_models(QWidget* window, const std::vector<std::string>& names, const std::function<void()>& ready) {
  if (std::ranges::any_of(window->findChildren<QDialog*>("models"), &QDialog::isVisible)) return;
  std::vector<network::Pretrained> models;
  for (const std::string& name : names) models.push_back(network::pretrained_named(name));
  (new ModelsDialog(window, models, ready))->open();
}

void show_models(QWidget* window) {
  (new ModelsDialog(window, {network::all_pretrained.begin(), network::all_pretrained.end()}, {}))->open();
}

}  // namespace tessera::ui
