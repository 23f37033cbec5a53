#include "ui/dialogs/question.hpp"

#include <QMessageBox>
#include <QPushButton>

namespace tessera::ui {

void ask(QWidget* window, const QString& question, const std::vector<Answer>& answers) {
  auto* box = new QMessageBox(QMessageBox::NoIcon, "Tessera", question, {}, window);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setTextFormat(Qt::PlainText);
  for (const auto& [title, action] : answers) {
    QPushButton* button = box->addButton(title, QMessageBox::ActionRole);
    button->setObjectName(title);
    QObject::connect(button, &QPushButton::clicked, window, action);
    if (!box->defaultButton()) box->setDefaultButton(button);
    box->setEscapeButton(button);
  }
  box->open();
}

}  // namespace tessera::ui
