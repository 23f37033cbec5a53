#include "ui/dialogs/dialogs.hpp"

#include <QDialogButtonBox>
#include <QListWidget>
#include <QVBoxLayout>

#include <QColorDialog>
#include <QLineEdit>
#include <QMenu>
#include <QTreeWidget>
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

QDialog& ask_with(QWidget* window, const QString& title, std::initializer_list<QWidget*> contents,
                  const std::function<void()>& accepted) {
  auto* dialog = new QDialog(window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(title);
  dialog->setMinimumWidth(360);
  auto* buttons =
      new QDialogButtonBox(accepted ? QDialogButtonBox::Ok | QDialogButtonBox::Cancel : QDialogButtonBox::Close);
  for (QAbstractButton* button : buttons->buttons()) button->setObjectName(button->text().remove('&'));
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  if (accepted) QObject::connect(dialog, &QDialog::accepted, window, accepted);
  auto* layout = new QVBoxLayout(dialog);
  for (QWidget* widget : contents) layout->addWidget(widget);
  layout->addWidget(buttons);
  dialog->open();
  return *dialog;
}

void ask_for_bands(QWidget* window, const std::vector<std::string>& bands,
                   const std::function<void(std::vector<std::string>)>& chosen) {
  auto* list = new QListWidget;
  list->setObjectName("bands");
  list->setDragDropMode(QAbstractItemView::InternalMove);
  for (const std::string& band : bands) {
    const int number = list->count() + 1;
    auto* item = new QListWidgetItem(band.empty() ? QString("Band %1").arg(number) : qt(band), list);
    item->setData(Qt::UserRole, number);
    item->setCheckState(Qt::Checked);
  }
  ask_with(window, "Choose bands",
           {make_paragraph(
                "Tick the bands to open, and drag them into order. They are stacked on the finest grid among them."),
            list},
           [=] {
             std::vector<std::string> numbers;
             for (int row = 0; row < list->count(); ++row) {
               if (list->item(row)->checkState() == Qt::Checked)
                 numbers.push_back(list->item(row)->data(Qt::UserRole).toString().toStdString());
             }
             if (!numbers.empty()) chosen(numbers);
           });
}

void show_lines(QWidget* window, const QString& title, const QStringList& lines) {
  auto* list = new QListWidget;
  list->setObjectName("lines");
  list->addItems(lines);
  ask_with(window, title, {list}, {}).resize(820, 420);
}

void show_shortcuts(QWidget* window) {
  QTreeWidget* list = make_list("shortcuts", {"Keys or mouse", "Action"});
  list->setColumnWidth(0, 230);
  for (const QStringList& row : {QStringList{"Wheel, Up, Down, Page keys", "Step through slices"},
                                 {"Shift+arrows", "Move the crosshair"},
                                 {"Shift+drag, or a knob", "Turn the planes, with the Crosshair tool"},
                                 {"Right drag, Ctrl+wheel", "Zoom"},
                                 {"Middle drag", "Pan"},
                                 {"Double click", "Maximise a view"},
                                 {"+, -", "Size of the brush"},
                                 {"Wheel over what the strokes give", "Make that object looser or tighter"},
                                 {"Return", "Accept what the strokes give"},
                                 {"Space", "Play a cine"},
                                 {"Left, Right", "Step through its frames"}}) {
    new QTreeWidgetItem(list, row);
  }
  new QTreeWidgetItem(list, {"Click in 3D", "Select a surface, and go there"});
  for (const QMenu* menu : window->findChildren<QMenu*>()) {
    for (const QAction* action : menu->actions()) {
      if (!action->shortcut().isEmpty() && action->isVisible())
        new QTreeWidgetItem(list, {action->shortcut().toString(QKeySequence::NativeText), action->iconText()});
    }
  }
  ask_with(window, "Shortcuts", {list}, {}).resize(QSize(560, 680).boundedTo(window->size()));
}

void ask_for_number(QWidget* window, const QString& title, const QString& question,
                    const std::function<void(double)>& chosen) {
  auto* box = new NumberBox(-1e15, 1e15, question);
  box->setObjectName("answer");
  ask_with(window, title, {make_paragraph(question), box}, [=] { chosen(box->value()); });
}

void ask_for_text(QWidget* window, const QString& title, const QString& words,
                  const std::function<void(const QString&)>& chosen) {
  auto* line = new QLineEdit(words);
  line->setObjectName("answer");
  line->setMaxLength(200);
  ask_with(window, title, {line}, [=] { chosen(line->text().trimmed()); });
  line->setFocus();
  line->selectAll();
}

void ask_for_colour(QWidget* window, Colour start, const std::function<void(Colour)>& chosen) {
  auto* dialog = new QColorDialog(QColor(start), window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &QColorDialog::colorSelected, window,
                   [chosen](const QColor& colour) { chosen(colour.rgb() & 0xFFFFFF); });
  dialog->open();
}

}  // namespace tessera::ui
