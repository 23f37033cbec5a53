#include "ui/help/search.hpp"

#include <QApplication>
#include <QDialog>
#include <QHeaderView>
#include <QKeyEvent>
#include <QMenuBar>
#include <QPointer>
#include <QTextDocumentFragment>
#include <QTimer>
#include <QVBoxLayout>

#include "ui/help/manual.hpp"
#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

const QString manual_place = "Manual";

std::vector<Finding> findings_in_menus(const QMenuBar& bar) {
  std::vector<Finding> found;
  std::vector<std::pair<QAction*, QString>> waiting;
  for (QAction* menu : bar.actions()) waiting.emplace_back(menu, "");
  for (std::size_t next = 0; next < waiting.size(); ++next) {
    const auto [action, place] = waiting[next];
    if (!action->isVisible() || action->isSeparator()) continue;
    if (const QMenu* menu = action->menu()) {
      for (QAction* entry : menu->actions())
        waiting.emplace_back(entry, place.isEmpty() ? action->iconText() : place + " > " + action->iconText());
      continue;
    }
    const QString keys = action->shortcut().toString(QKeySequence::NativeText);
    found.push_back({action->iconText(), keys.isEmpty() ? place : place + "    " + keys,
                     place + " " + QTextDocumentFragment::fromHtml(action->toolTip()).toPlainText()});
    if (action->isEnabled()) found.back().go = [action = QPointer(action)] { action ? action->trigger() : void(); };
  }
  return found;
}

/// Lower is better: what can be done comes before what can be read, and a title before its text. Nothing unless every
/// word is somewhere in it.
std::optional<int> rank_of(const Finding& finding, const QStringList& words) {
  const auto has_all = [&](const QString& text) {
    return std::ranges::all_of(words, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
  };
  const bool is_manual = finding.place.startsWith(manual_place);
  if (words.isEmpty()) return is_manual || !finding.go || !finding.is_likely ? std::nullopt : std::optional(0);
  if (!has_all(finding.title + " " + finding.more_words)) return {};
  const bool in_title = has_all(finding.title);
  if (is_manual) return in_title ? 3 : 5;
  if (!finding.go) return 4;
  return finding.title.startsWith(words[0], Qt::CaseInsensitive) && in_title ? 0 : in_title ? 1 : 2;
}

class SearchDialog : public QDialog {
 public:
  SearchDialog(QWidget* window, std::vector<Finding> all)
      : QDialog(window),
        all_(std::move(all)),
        line_(make_line("search", "A command, a task or a word from the manual", "Return takes the marked line.")),
        list_(make_list("found", {"", ""})) {
    setWindowTitle("Search");
    setAttribute(Qt::WA_DeleteOnClose);
    list_->setHeaderHidden(true);
    list_->header()->setSectionResizeMode(QHeaderView::Stretch);
    list_->setFocusPolicy(Qt::NoFocus);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(line_);
    layout->addWidget(list_);
    connect(line_, &QLineEdit::textChanged, this, &SearchDialog::search);
    connect(line_, &QLineEdit::returnPressed, this, &SearchDialog::go);
    connect(list_, &QTreeWidget::itemClicked, this, &SearchDialog::go);
    resize(QSize(720, 440).boundedTo(window->size()));
    search({});
  }

 protected:
  void keyPressEvent(QKeyEvent* event) override {
    const int step = event->key() == Qt::Key_Down ? 1 : event->key() == Qt::Key_Up ? -1 : 0;
    if (step == 0) return QDialog::keyPressEvent(event);
    if (QTreeWidgetItem* next = list_->topLevelItem(list_->currentIndex().row() + step)) list_->setCurrentItem(next);
  }

 private:
  void search(const QString& typed) {
    const QStringList words = typed.split(' ', Qt::SkipEmptyParts);
    std::multimap<int, int> ranked;
    for (int index = 0; index < std::ssize(all_); ++index) {
      if (const auto rank = rank_of(all_[index], words)) ranked.emplace(*rank, index);
    }
    list_->clear();
    for (const auto& [rank, index] : ranked) {
      auto* item = new QTreeWidgetItem(list_, {all_[index].title, all_[index].place});
      item->setData(0, Qt::UserRole, index);
      item->setForeground(1, colours::faint);
      item->setDisabled(!all_[index].go);
    }
    if (ranked.empty()) (new QTreeWidgetItem(list_, {"Nothing has all of these words."}))->setDisabled(true);
    list_->setCurrentItem(list_->topLevelItem(0));
  }

  void go() {
    const QTreeWidgetItem* item = list_->currentItem();
    if (!item || item->isDisabled()) return;
    // Only once this has gone, since it may open a dialog of its own.
    QTimer::singleShot(0, parentWidget(), all_[item->data(0, Qt::UserRole).toInt()].go);
    accept();
  }

  std::vector<Finding> all_;
  QLineEdit* line_;
  QTreeWidget* list_;
};

}  // namespace

void ask_to_search(QMainWindow* window, const std::vector<Finding>& others) {
  std::vector<Finding> all = others;
  std::ranges::move(findings_in_menus(*window->menuBar()), std::back_inserter(all));
  for (const ManualSection& section : manual_sections()) {
    const bool is_page = section.heading.isEmpty();
    all.push_back({is_page ? section.page_title : section.heading,
                   is_page ? manual_place : manual_place + " > " + section.page_title, section.words,
                   [window, &section] { show_manual(window, section.page, section.heading); }});
  }
  (new SearchDialog(window, std::move(all)))->open();
}

}  // namespace tessera::ui
