#include "ui/panels/seed_list.hpp"

#include <QHeaderView>
#include <QShortcut>

#include "core/base/text.hpp"
#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/table_view.hpp"

namespace tessera::ui {

SeedList::SeedList(Model& model, Toolbox& tools, const std::function<void()>& edited)
    : model_(model), table_(new QTableWidget(0, column_count)) {
  table_->setObjectName("seed table");
  table_->setToolTip(
      tooltip("Click a seed to go to it. Double-click a cell to give it another label, or a range of its own; an empty "
              "range is the task's."));
  table_->setHorizontalHeaderLabels({"Label", "Voxel", "From", "To"});
  set_row_style(*table_);
  table_->verticalHeader()->hide();
  table_->horizontalHeader()->setDefaultSectionSize(56);
  table_->horizontalHeader()->setSectionResizeMode(voxel, QHeaderView::Stretch);
  connect(table_, &QTableWidget::itemChanged, this, [this](const QTableWidgetItem* item) { take(*item); });
  connect(table_, &QTableWidget::cellClicked, this,
          [this](int row) { model_.navigation.move_cursor(seeds_.at(row).at); });
  new QShortcut(QKeySequence::Delete, table_, [this] { remove_selected(); }, Qt::WidgetShortcut);

  auto* layout = flush_layout<QVBoxLayout>(this);
  layout->addWidget(table_);
  layout->addWidget(make_row({make_button("Place seeds", "Choose the Seeds tool, then click in the image.",
                                          [&tools] { tools.choose("Seeds"); }),
                              make_button("Delete", "Delete the selected seeds.", [this] { remove_selected(); }),
                              make_button("Clear", "Delete all seeds.", [this] {
                                if (!seeds_.empty()) model_.document.set("Clear seeds", source_, &Opened::seeds, {});
                              })}));
  fill();
  model.follow(Change::marks | Change::current, this, [this, edited] {
    const std::vector<Seed> now = model_.source() ? model_.source()->marks().seeds : std::vector<Seed>();
    const bool same_image = std::exchange(source_, model_.source_id()) == model_.source_id();
    if (std::exchange(seeds_, now) == now) return;
    fill();
    if (same_image && isVisible()) edited();
  });
}

void SeedList::fill() {
  const QSignalBlocker quiet(table_);
  const int count = static_cast<int>(seeds_.size());
  table_->setRowCount(count);
  for (int row = 0; row < count; ++row) {
    const Seed& seed = seeds_[row];
    const std::array cells{text("{}", seed.label.value_or(1)), text("{}, {}, {}", seed.at.x, seed.at.y, seed.at.z),
                           seed.range ? text("{:g}", seed.range->low) : "",
                           seed.range ? text("{:g}", seed.range->high) : ""};
    for (int column = 0; column < column_count; ++column) {
      auto* item = new QTableWidgetItem(qt(cells[column]));
      item->setTextAlignment(Qt::AlignCenter);
      if (column == voxel) item->setFlags(item->flags() & ~Qt::ItemIsEditable);
      if (column == label) item->setIcon(swatch(QColor(default_colour(seed.label.value_or(1)))));
      table_->setItem(row, column, item);
    }
  }
  table_->setVisible(count > 0);
  table_->setFixedHeight(table_->horizontalHeader()->sizeHint().height() + 22 * std::min(count, 5) + 4);
}

void SeedList::take(const QTableWidgetItem& item) {
  std::vector<Seed> seeds = seeds_;
  Seed& seed = seeds.at(item.row());
  bool is_number = false;
  const double number = item.text().toDouble(&is_number);
  if (item.column() == label) {
    if (is_number && number >= 1 && number <= max_seed_label) seed.label = qRound(number);
  } else if (item.text().isEmpty()) {
    seed.range.reset();
  } else if (is_number && std::isfinite(number)) {
    // The other bound starts as far from the seed's value on the other side.
    const double mirrored = 2 * model_.source()->shown_frame().value(seed.at) - number;
    const Interval range = seed.range.value_or(Interval{mirrored, mirrored});
    seed.range = item.column() == low ? Interval{number, std::max(number, range.high)}
                                      : Interval{std::min(number, range.low), number};
  }
  if (seeds != seeds_) return model_.document.set("Edit seed", source_, &Opened::seeds, seeds);
  QTimer::singleShot(0, this, &SeedList::fill);
}

void SeedList::remove_selected() {
  std::vector<Seed> kept;
  for (int row = 0; row < table_->rowCount(); ++row) {
    if (!table_->selectionModel()->isRowSelected(row)) kept.push_back(seeds_[row]);
  }
  table_->clearSelection();
  if (kept != seeds_) model_.document.set("Delete seeds", source_, &Opened::seeds, kept);
}

}  // namespace tessera::ui
