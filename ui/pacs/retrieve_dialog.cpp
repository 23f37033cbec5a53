#include <QHeaderView>
#include <QLineEdit>
#include <QTreeWidget>

#include "io/pacs/pacs.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/pacs/pacs_dialogs.hpp"
#include "ui/pacs/progress_row.hpp"
#include "ui/pacs/server_chooser.hpp"

namespace tessera::ui {
namespace {

bool holds_labels(const pacs::Series& series) { return series.modality == "SEG" || series.modality == "RTSTRUCT"; }

bool can_be_opened(const pacs::Series& series) {
  const QStringList others{"SR", "PR", "KO", "DOC", "REG", "RTPLAN", "RTRECORD", "ECG", "RWV", "FID"};
  return !others.contains(qt(series.modality));
}

QTreeWidget* result_list(const char* name, const QStringList& titles) {
  QTreeWidget* list = make_list(name, titles);
  list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  return list;
}

class Retrieval : public QWidget {
 public:
  Retrieval(Files& files, bool anonymous)
      : files_(files),
        servers_(new ServerChooser),
        patient_(make_line("patient", "Name or ID", "An ID, or a part of a name.")),
        date_(make_line("date", "2024-03-01..2024-03-31", "A day, or a range of which either end may be open.")),
        modality_(make_line("modality", "CT, MR or PT", "One modality, as DICOM abbreviates it.")),
        studies_(result_list("studies", {"Patient", "ID", "Date", "Modalities", "Description"})),
        series_(result_list("found series", {"Series", "Modality", "Files", "Description"})),
        search_(make_button("Search", "List the studies that match.", [this] { search(); })),
        retrieve_(make_button("Retrieve", "Fetch the selected series and open them.", [this] { retrieve(); })),
        progress_(new ProgressRow(jobs_)) {
    for (const int column : {0, 1, 2}) studies_->setColumnHidden(column, anonymous);
    series_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    retrieve_->setAutoDefault(false);
    retrieve_->setProperty("role", "primary");
    auto* layout = flush_layout<QVBoxLayout>(this);
    layout->addWidget(servers_);
    layout->addWidget(make_row(
        {make_label("Patient"), patient_, make_label("Date"), date_, make_label("Modality"), modality_, search_}));
    layout->addWidget(studies_, 1);
    layout->addWidget(series_, 1);
    QWidget* last = make_row({progress_, retrieve_});
    progress_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    layout->addWidget(last);
    connect(studies_, &QTreeWidget::currentItemChanged, this, [this] { list_series(); });
    connect(series_, &QTreeWidget::itemSelectionChanged, this, [this] { enable(); });
    connect(series_, &QTreeWidget::itemDoubleClicked, retrieve_, &QPushButton::click);
    servers_->changed.listen(this, [this] { show_studies({}); });
    jobs_.busy_changed.listen(this, [this] {
      retrieving_ = retrieving_ && jobs_.busy();
      enable();
    });
    enable();
  }

  // The lists would still signal while they are destroyed, when the members are gone.
  ~Retrieval() override {
    for (QTreeWidget* list : {studies_, series_}) list->disconnect(this);
  }

  /// A folder for each series, the images before the labels that lie on them.
  Signal<std::vector<io::Path>> retrieved;

 private:
  void enable() {
    for (QWidget* widget : std::array<QWidget*, 3>{servers_, studies_, series_}) widget->setEnabled(!retrieving_);
    search_->setEnabled(servers_->server() && !retrieving_);
    retrieve_->setEnabled(!series_->selectedItems().isEmpty() && !jobs_.busy());
  }

  void search() {
    show_studies({});
    progress_->say("Searching...");
    const auto typed = [](const QLineEdit* line) { return line->text().trimmed().toStdString(); };
    jobs_.start([this, server = *servers_->server(),
                 wanted = pacs::Search{typed(patient_), typed(date_), typed(modality_)}](Context& context) {
      return [this, found = pacs::find_studies(server, wanted, context)] {
        show_studies(found);
        servers_->note_answer();
        progress_->say(found.empty() ? "No study matches." : QString("Studies found: %1.").arg(found.size()));
      };
    });
  }

  void show_studies(std::vector<pacs::Study> found) {
    jobs_.cancel();
    {
      const QSignalBlocker quiet(studies_);
      studies_->clear();
    }
    series_->clear();
    found_studies_ = std::move(found);
    for (const pacs::Study& one : found_studies_)
      new QTreeWidgetItem(
          studies_, {qt(one.patient_name), qt(one.patient_id), qt(one.date), qt(one.modalities), qt(one.description)});
    studies_->setCurrentItem(studies_->topLevelItem(0));
    enable();
  }

  void list_series() {
    jobs_.cancel();
    series_->clear();
    const int row = studies_->indexOfTopLevelItem(studies_->currentItem());
    if (row < 0) return;
    jobs_.start([this, server = *servers_->server(), study = found_studies_.at(row).uid](Context& context) {
      return [this, found = pacs::find_series(server, study, {}, context)] { show_series(found); };
    });
  }

  void show_series(std::vector<pacs::Series> found) {
    found_series_ = std::move(found);
    for (const pacs::Series& one : found_series_) {
      auto* item =
          new QTreeWidgetItem(series_, {QString::number(one.number), qt(one.modality),
                                        one.instances > 0 ? QString::number(one.instances) : "", qt(one.description)});
      item->setDisabled(!can_be_opened(one));
      if (can_be_opened(one) && !series_->currentItem()) series_->setCurrentItem(item);
    }
  }

  void retrieve() try {
    std::vector<pacs::Series> wanted;
    for (QTreeWidgetItem* item : series_->selectedItems())
      wanted.push_back(found_series_.at(series_->indexOfTopLevelItem(item)));
    std::ranges::stable_sort(wanted, {}, holds_labels);
    const io::Path folder = files_.scratch_name();
    retrieving_ = true;
    jobs_.start([this, wanted, folder, server = *servers_->server()](Context& context) {
      return [this, folders = pacs::retrieve(server, wanted, folder, context)] { retrieved(folders); };
    });
  } catch (const Error& error) {
    jobs_.failed(error.what());
  }

  Files& files_;
  std::vector<pacs::Study> found_studies_;
  std::vector<pacs::Series> found_series_;
  bool retrieving_ = false;
  Jobs jobs_;
  ServerChooser* servers_;
  QLineEdit *patient_, *date_, *modality_;
  QTreeWidget *studies_, *series_;
  QPushButton *search_, *retrieve_;
  ProgressRow* progress_;
};

}  // namespace

void ask_to_retrieve(Model& model, Files& files, Opening& opening, QWidget* window) {
  auto* retrieval = new Retrieval(files, model.preferences().anonymous);
  QDialog& dialog = ask_with(window, "Retrieve from a PACS", {retrieval}, {});
  dialog.resize(860, 600);
  dialog.findChild<QPushButton*>("Search")->setDefault(true);
  dialog.findChild<QLineEdit*>("patient")->setFocus();
  retrieval->retrieved.listen(&dialog, [&dialog, &opening](const std::vector<io::Path>& folders) {
    dialog.accept();
    for (const io::Path& folder : folders) opening.open(QFile::decodeName(folder.c_str()));
  });
}

}  // namespace tessera::ui
