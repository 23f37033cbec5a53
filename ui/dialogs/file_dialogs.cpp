#include "ui/dialogs/file_dialogs.hpp"

#include <QAbstractButton>
#include <QRegularExpression>
#include <QSettings>
#include <QTimer>

#include "ui/theme.hpp"

namespace tessera::ui {
namespace {

/// "NIfTI (*.nii.gz)" gives "nii.gz".
QString ending_of(const QString& filter) { return filter.section("*.", 1, 1).remove(')').trimmed(); }

QFileDialog& new_dialog(QWidget* window, const QString& title, const QStringList& filters) {
  auto* dialog = new QFileDialog(window, title, QSettings().value("folder").toString());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setNameFilters(filters);
  // The style's own arrows are black.
  for (const auto& [name, picture] :
       {std::pair("toParentButton", "up"), {"backButton", "undo"}, {"forwardButton", "redo"}}) {
    if (auto* button = dialog->findChild<QAbstractButton*>(name)) button->setIcon(icon(picture));
  }
  QObject::connect(dialog, &QFileDialog::filesSelected, dialog, [](const QStringList& paths) {
    if (!paths.isEmpty()) QSettings().setValue("folder", QFileInfo(paths.last()).absolutePath());
  });
  // Shown once the caller has finished setting it up.
  QTimer::singleShot(0, dialog, [dialog] { dialog->open(); });
  return *dialog;
}

}  // namespace

void ask_for_files(QWidget* window, const QString& title, QFileDialog::FileMode mode, const QStringList& filters,
                   const std::function<void(const QStringList&)>& chosen) {
  QFileDialog& dialog = new_dialog(window, title, filters);
  dialog.setFileMode(mode);
  QObject::connect(&dialog, &QFileDialog::filesSelected, window, chosen);
}

void ask_for_new_file(QWidget* window, const QString& title, const QString& name, const QStringList& filters,
                      const std::function<void(const QString&, const QString&)>& chosen,
                      const std::function<void(const QString&)>& refused) {
  QFileDialog& dialog = new_dialog(window, title, filters);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(ending_of(filters[0]));
  dialog.selectFile(name.toLower().replace(QRegularExpression("[^\\p{L}\\d]+"), "_"));
  const auto filter = std::make_shared<QString>(filters[0]);
  QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, [&dialog, filter](const QString& selected) {
    *filter = selected;
    dialog.setDefaultSuffix(ending_of(selected));
  });
  QObject::connect(&dialog, &QFileDialog::fileSelected, window, [=](const QString& path) {
    // The dialog takes the end of a name like "scan v1.2" for an ending, and adds none.
    if (!path.contains(QRegularExpression("\\.\\d[^./]*$"))) return chosen(path, *filter);
    const QString whole = path + "." + ending_of(*filter);
    if (QFileInfo::exists(whole)) return refused(whole + " exists; to replace it, give its whole name");
    chosen(whole, *filter);
  });
}

}  // namespace tessera::ui
