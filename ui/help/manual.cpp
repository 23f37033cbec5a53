#include "ui/help/manual.hpp"

#include <QAbstractTextDocumentLayout>
#include <QDesktopServices>
#include <QDialog>
#include <QDir>
#include <QHBoxLayout>
#include <QListWidget>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>

#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

const QString manual_root = ":/manual/";

QString page_text(const QString& page) {
  QFile file(manual_root + page);
  return file.open(QFile::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

QStringList manual_pages() {
  QStringList pages{"README.md"};
  for (const QString& name : QDir(manual_root + "docs").entryList({"*.md"})) pages << "docs/" + name;
  return pages << "CHANGELOG.md";
}

/// As a link spells a heading.
QString anchor_of(const QString& heading) {
  return heading.toLower().remove(QRegularExpression("[^\\w -]")).replace(' ', '-');
}

class PageView : public QTextBrowser {
 public:
  PageView() {
    setObjectName("manual page");
    setOpenLinks(false);
    document()->setDocumentMargin(18);
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
      if (!link.isRelative()) return void(QDesktopServices::openUrl(link));
      show_page(link.path().isEmpty() ? page_ : beside_page(link.path()), link.fragment());
    });
  }

  void show_page(const QString& page, const QString& anchor) {
    if (!manual_pages().contains(page)) return;
    page_ = page;
    setMarkdown(page_text(page));
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
      QTextBlockFormat format = block.blockFormat();
      if (format.headingLevel() == 0) continue;
      format.setTopMargin(16);
      format.setBottomMargin(6);
      QTextCursor(block).setBlockFormat(format);
    }
    scroll_to(anchor);
  }

  QVariant loadResource(int /*type*/, const QUrl& name) override {
    constexpr int widest = 640;
    const QImage picture(manual_root + beside_page(name.path()));
    return picture.width() > widest ? picture.scaledToWidth(widest, Qt::SmoothTransformation) : picture;
  }

 private:
  QString beside_page(const QString& name) const { return QDir::cleanPath(QFileInfo(page_).path() + "/" + name); }

  void scroll_to(const QString& anchor) {
    // Asking for the size lays all of it out.
    document()->documentLayout()->documentSize();
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
      if (block.blockFormat().headingLevel() > 1 && anchor_of(block.text()) == anchor)
        return verticalScrollBar()->setValue(qRound(document()->documentLayout()->blockBoundingRect(block).top()));
    }
  }

  QString page_;
};

QDialog* new_manual_window(QWidget* window) {
  auto* dialog = new QDialog(window);
  dialog->setObjectName("manual");
  dialog->setWindowTitle("Tessera's manual");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  auto* view = new PageView;
  auto* pages = new QListWidget;
  for (const ManualSection& section : manual_sections()) {
    if (section.heading.isEmpty())
      (new QListWidgetItem(section.page_title, pages))->setData(Qt::UserRole, section.page);
  }
  pages->setWordWrap(true);
  pages->setSpacing(2);
  pages->setFixedWidth(210);
  QObject::connect(pages, &QListWidget::currentItemChanged, view, [view](const QListWidgetItem* item) {
    if (item) view->show_page(item->data(Qt::UserRole).toString(), {});
  });
  auto* layout = new QHBoxLayout(dialog);
  layout->addWidget(pages);
  layout->addWidget(view);
  dialog->resize(QSize(980, 760).boundedTo(window->size()));
  return dialog;
}

}  // namespace

const std::vector<ManualSection>& manual_sections() {
  static const std::vector<ManualSection> all = [] {
    std::vector<ManualSection> sections;
    for (const QString& page : manual_pages()) {
      const QStringList lines = page_text(page).split('\n');
      const QString title = lines[0].mid(2);
      sections.push_back({page, title, {}, {}});
      for (const QString& line : lines) {
        if (line.startsWith("## ") || line.startsWith("### "))
          sections.push_back({page, title, line.section(' ', 1).remove('`'), {}});
        sections.back().words += line + ' ';
      }
    }
    return sections;
  }();
  return all;
}

void show_manual(QWidget* window, const QString& page, const QString& heading) {
  QDialog* dialog = window->findChild<QDialog*>("manual");
  if (!dialog) dialog = new_manual_window(window);
  dialog->show();
  dialog->raise();
  dialog->findChild<QListWidget*>()->setCurrentRow(static_cast<int>(manual_pages().indexOf(page)));
  dynamic_cast<PageView&>(*dialog->findChild<QTextBrowser*>()).show_page(page, anchor_of(heading));
}

}  // namespace tessera::ui
