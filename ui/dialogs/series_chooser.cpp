#include <QHeaderView>
#include <QTreeWidget>

#include "core/document/new_layers.hpp"
#include "core/view/slice_renderer.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/jobs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

constexpr int thumbnail_side = 64;

/// Fills the pictures in as they arrive, for as long as the list is there.
void draw_thumbnails(QTreeWidget* list, const std::vector<io::ImageEntry>& found) {
  auto* jobs = new Jobs;
  jobs->setParent(list);
  for (int row = 0; row < std::ssize(found); ++row) {
    if (!found[row].read_middle) continue;
    jobs->start([list, row, read = found[row].read_middle](Context& context) {
      const Layer layer = intensity_layer({}, read(context));
      const Viewport viewport =
          SlicePlane(layer.image, Orientation::axial).fit(0, 2 * thumbnail_side, 2 * thumbnail_side);
      return [=, picture = as_qimage(render_slice({&layer}, viewport)).copy()] {
        list->topLevelItem(row)->setIcon(0, QPixmap::fromImage(picture));
      };
    });
  }
}

/// The layers of a vector file have a name, a size and fields, and nothing of a patient.
void show_as_layers(QTreeWidget& list, const std::vector<io::ImageEntry>& found) {
  list.setHeaderLabels({"", "", "", "", "Layer", "Features", "Fields"});
  for (const int column : {0, 1, 2, 3}) list.setColumnHidden(column, true);
  for (int row = 0; const io::ImageEntry& one : found) {
    QTreeWidgetItem& item = *list.topLevelItem(row++);
    item.setData(0, Qt::SizeHintRole, {});
    item.setText(6, qt_list(one.features.value().fields).join(", "));
  }
}

}  // namespace

void ask_for_series(QWidget* window, const std::vector<io::ImageEntry>& found, bool anonymous,
                    const std::function<void(int index)>& chosen) {
  QTreeWidget* list = make_list("series", {"", "Patient", "Date", "Modality", "Description", "Size", "Warnings"});
  list->setIconSize({thumbnail_side, thumbnail_side});
  list->setSelectionMode(QAbstractItemView::ExtendedSelection);
  for (const io::ImageEntry& one : found) {
    const Metadata& about = one.about;
    const QString warnings = qt_list(about.warnings).join('\n');
    auto* item = new QTreeWidgetItem(
        list, {"", qt(about.patient_name), qt(about.date), qt(about.modality), qt(one.name), qt(one.size), warnings});
    item->setSizeHint(0, {thumbnail_side + 12, thumbnail_side + 4});
    item->setToolTip(6, tooltip(warnings));
  }
  list->header()->resizeSections(QHeaderView::ResizeToContents);
  for (const int column : {1, 2}) list->setColumnHidden(column, anonymous);
  const bool of_features = found[0].features.has_value();
  if (of_features) show_as_layers(*list, found);
  list->setCurrentItem(list->topLevelItem(0));
  draw_thumbnails(list, found);

  const QStringList skipped = found[0].skipped ? qt_list(*found[0].skipped) : QStringList();
  QPushButton* why =
      make_button(QString("Files skipped: %1...").arg(skipped.size()), "Show each file that is in no image, and why.",
                  [=] { show_lines(list, "Skipped files", skipped); });
  QDialog& dialog =
      ask_with(window, of_features ? "Choose layers" : "Choose images", {list, make_row({why, nullptr})}, [=] {
        for (QTreeWidgetItem* item : list->selectedItems()) chosen(list->indexOfTopLevelItem(item));
      });
  why->setVisible(!skipped.isEmpty());
  why->setAutoDefault(false);
  QObject::connect(list, &QTreeWidget::itemDoubleClicked, &dialog, &QDialog::accept);
  dialog.resize(of_features ? QSize(720, 320) : QSize(1000, 560));
}

}  // namespace tessera::ui
