#include <QHeaderView>
#include <QTemporaryDir>
#include <QTreeWidget>

#include "io/pacs/pacs.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/pacs/pacs_dialogs.hpp"
#include "ui/pacs/progress_row.hpp"
#include "ui/pacs/server_chooser.hpp"
#include "ui/theme.hpp"
#include "ui/workflows/dicom_exports.hpp"

namespace tessera::ui {
namespace {

struct Receipt {
  bool stored = false;
  QString words;
  bool connected = false;
};

/// Writes an object into a folder of its own, and sends all that is there.
Receipt sent(const DicomExport& object, const pacs::Server& server, Context& context) try {
  const QTemporaryDir folder;
  if (!folder.isValid()) throw Error("there is no temporary folder");
  context.report("Writing " + object.subject.toStdString(), 0);
  object.write(path_of(folder.filePath(object.is_series() ? "series" : "object.dcm")), context);
  const std::vector<pacs::Sent> files = pacs::send(server, {path_of(folder.path())}, context);
  const auto stored = std::ranges::count(files, true, &pacs::Sent::stored);
  const auto remarkable = std::ranges::find_if(files, [](const pacs::Sent& one) { return one.status != "stored"; });
  QString words = files.size() == 1 ? "" : QString("%1 of %2 files stored").arg(stored).arg(files.size());
  if (files.size() == 1) words = qt(files[0].status);
  if (files.size() > 1 && remarkable != files.end()) words += "; " + qt(remarkable->status);
  return {stored == std::ssize(files), words, std::ranges::any_of(files, &pacs::Sent::offered)};
} catch (const io::FileError& error) {
  return {false, QString("not sent: ") + error.cause()};
} catch (const Error& error) {
  return {false, QString("not sent: ") + error.what()};
}

/// Of every layer, each once, and the chosen labels' first. The source itself is there already.
std::vector<DicomExport> objects_to_offer(const Model& model) {
  std::vector<const Layer*> layers = model.family();
  std::ranges::stable_partition(layers, [&](const Layer* layer) { return layer == model.labels(); });
  std::vector<DicomExport> objects;
  for (const Layer* layer : layers) {
    if (layer->is<Strokes>() || layer->is<Samples>()) continue;
    for (DicomExport& object : dicom_exports(model, *layer)) {
      const auto same = [&](const DicomExport& other) {
        return other.subject == object.subject && other.form == object.form;
      };
      const bool copy = layer == model.source() && object.is_series() && !object.form.contains("turned");
      if (!copy && std::ranges::none_of(objects, same)) objects.push_back(std::move(object));
    }
  }
  return objects;
}

class Dispatch : public QWidget {
 public:
  explicit Dispatch(std::vector<DicomExport> objects)
      : objects_(std::move(objects)),
        servers_(new ServerChooser),
        list_(make_list("objects", {"Send", "As", "Status"})),
        send_(make_button("Send", "Store the ticked objects on the server, in this patient's study.",
                          [this] { send(); })),
        progress_(new ProgressRow(jobs_)) {
    list_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    for (const DicomExport& object : objects_) {
      QString form = object.form.section(" (", 0, 0).remove("DICOM ").remove(", in a new folder");
      auto* item = new QTreeWidgetItem(list_, {object.subject, form.remove(" of all ticked layers")});
      item->setCheckState(0, list_->topLevelItemCount() == 1 ? Qt::Checked : Qt::Unchecked);
    }
    send_->setProperty("role", "primary");
    send_->setAutoDefault(false);
    progress_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    auto* layout = flush_layout<QVBoxLayout>(this);
    layout->addWidget(servers_);
    layout->addWidget(list_, 1);
    layout->addWidget(make_row({progress_, send_}));
    servers_->changed.listen(this, [this] { enable(); });
    jobs_.busy_changed.listen(this, [this] { enable(); });
    enable();
  }

 private:
  void enable() {
    send_->setEnabled(servers_->server() && !jobs_.busy());
    servers_->setEnabled(!jobs_.busy());
    for (int row = 0; row < list_->topLevelItemCount() && !jobs_.busy(); ++row) {
      QTreeWidgetItem& item = *list_->topLevelItem(row);
      if (item.text(2) == waiting)
        show_receipt(item, {false, "not confirmed: the server may hold none, a part or all of it"});
    }
  }

  void send() {
    progress_->say("Tick what is to be sent.");
    for (int row = 0; row < list_->topLevelItemCount(); ++row) {
      QTreeWidgetItem* item = list_->topLevelItem(row);
      if (item->checkState(0) != Qt::Checked) continue;
      jobs_.start([this, item, object = objects_[row], server = *servers_->server()](Context& context) {
        return [this, item, receipt = sent(object, server, context)] {
          show_receipt(*item, receipt);
          if (receipt.connected) servers_->note_answer();
          progress_->say(item->text(0) + ": " + receipt.words + ".");
        };
      });
      item->setText(2, waiting);
      item->setForeground(2, colours::faint);
    }
  }

  static void show_receipt(QTreeWidgetItem& item, const Receipt& receipt) {
    item.setText(2, receipt.words);
    item.setToolTip(2, tooltip(receipt.words));
    item.setForeground(2, receipt.stored ? colours::green : colours::red);
    // Or a second click on Send would store it twice.
    if (receipt.stored) item.setCheckState(0, Qt::Unchecked);
  }

  static constexpr const char* waiting = "waiting";

  std::vector<DicomExport> objects_;
  Jobs jobs_;
  ServerChooser* servers_;
  QTreeWidget* list_;
  QPushButton* send_;
  ProgressRow* progress_;
};

}  // namespace

void ask_to_send(Model& model, QWidget* window) {
  std::vector<DicomExport> objects = objects_to_offer(model);
  if (objects.empty())
    return model.said(Severity::warning,
                      "There is nothing to send yet: make labels, a measurement or a corrected image.");
  ask_with(window, "Send to a PACS", {new Dispatch(std::move(objects))}, {}).resize(860, 400);
}

}  // namespace tessera::ui
