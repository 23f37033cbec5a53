#include <QHeaderView>
#include <QLineEdit>
#include <QSortFilterProxyModel>
#include <QStandardItemModel>
#include <QTreeView>

#include "io/formats/dicom/dicom.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

void show_tags(QWidget* window, const Provenance& provenance) {
  auto* tree = new QTreeView;
  auto* tags = new QStandardItemModel(tree);
  tags->setHorizontalHeaderLabels({"Name", "Tag", "Value"});
  std::vector parents{tags->invisibleRootItem()};
  for (const io::TagRow& row : io::list_tags(provenance)) {
    parents.resize(row.depth + 1);
    auto* name = new QStandardItem(qt(row.name));
    parents.back()->appendRow({name, new QStandardItem(qt(row.tag)), new QStandardItem(qt(row.value))});
    parents.push_back(name);
  }
  auto* matching = new QSortFilterProxyModel(tree);
  matching->setSourceModel(tags);
  matching->setFilterKeyColumn(-1);
  matching->setFilterCaseSensitivity(Qt::CaseInsensitive);
  matching->setRecursiveFilteringEnabled(true);
  matching->setAutoAcceptChildRows(true);
  tree->setObjectName("tags");
  tree->setModel(matching);
  tree->setUniformRowHeights(true);
  tree->setEditTriggers(QAbstractItemView::NoEditTriggers);
  tree->header()->resizeSection(0, 320);
  auto* search = new QLineEdit;
  search->setObjectName("search");
  search->setPlaceholderText("Search names, tags and values");
  QObject::connect(search, &QLineEdit::textChanged, tree, [=](const QString& words) {
    matching->setFilterFixedString(words);
    words.isEmpty() ? tree->collapseAll() : tree->expandAll();
  });
  ask_with(window, "DICOM tags of the middle slice", {search, tree}, {}).resize(820, 620);
}

}  // namespace tessera::ui
