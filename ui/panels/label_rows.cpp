#include "ui/panels/label_rows.hpp"

#include <QPainter>
#include <ranges>

#include "core/base/text.hpp"
#include "core/document/hand_edits.hpp"
#include "core/image/spectral.hpp"
#include "core/labels/anatomy.hpp"
#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

QIcon style_icon(const LabelStyle& style) {
  QIcon square = swatch(QColor(style.colour));
  if (!style.locked) return square;
  QPixmap locked = square.pixmap(32, 32, QIcon::Disabled);
  QPainter painter(&locked);
  painter.fillRect(6, 6, 20, 20, colours::well);
  icon("lock").paint(&painter, 2, 2, 28, 28);
  return locked;
}

}  // namespace

void LabelRows::refresh() {
  const Layer* layer = model_.labels();
  Basis basis;
  if (layer) {
    const auto* tree = layer->as<RegionTree>();
    basis = {layer->id, layer->as<Labelling>()->statistics, tree ? tree->grouping.cut : nullptr,
             layer->styles().size()};
  }
  if (std::exchange(basis_, basis) != basis) make_rows(layer);
  if (!labels_.empty()) Q_EMIT dataChanged(index(0, 0), index(rowCount({}) - 1, column_count - 1));
}

void LabelRows::make_rows(const Layer* layer) {
  measure_ = layer ? voxel_measure(layer->image) : std::nullopt;
  const Image values = layer ? layer->statistics().of.image : Image();
  band_ = values.channels() > 1 ? qt(band_keys(values)[0]) : "";
  if (band_ == "1") band_ = "band 1";
  sums_ = layer ? layer_sums(*layer) : SumsByLabel();
  std::int64_t largest = 0;
  sums_.for_each([&](Label, const LabelSums& sums) { largest = std::max(largest, sums.voxels); });
  if (layer && layer->image.geometry().ground && static_cast<double>(largest) * measure_.value().amount >= 1e4)
    measure_ = {"area", "ha", measure_.value().amount / 1e4};
  std::vector<Label> labels = layer ? sorted_labels(*layer) : std::vector<Label>();
  for (int column = voxels; column < column_count; ++column) {
    Interval& range = magnitudes_.at(column);
    range = {NAN, NAN};
    // Of very many, a fair sample tells the width as well.
    for (std::size_t row = 0; row < labels.size(); row += 1 + labels.size() / 100'000) {
      if (const double size = std::abs(figure(labels[row], column)); size > 0)
        range = {std::fmin(range.low, size), std::fmax(range.high, size)};
    }
  }
  Q_EMIT headerDataChanged(Qt::Horizontal, 0, column_count - 1);
  // A reset would lose the scroll position and any cell being edited.
  if (basis_.layer == layer_ && labels == labels_) return;
  beginResetModel();
  layer_ = basis_.layer;
  labels_ = std::move(labels);
  endResetModel();
}

std::vector<Label> LabelRows::sorted_labels(const Layer& layer) const {
  std::vector<Label> labels = labels_present(sums_);
  if (layer.is<HandLabels>() || layer.is<Samples>()) {
    // A label made by hand is listed while it is still empty.
    std::ranges::copy_if(std::views::keys(layer.styles()), std::back_inserter(labels),
                         [&](Label label) { return sums_.of(label).voxels == 0; });
    std::ranges::sort(labels);
  }
  if (!sought_.isEmpty()) {
    std::erase_if(labels, [&, sought = sought_.toUInt()](Label label) {
      return sought > 0 ? label != sought : !qt(layer.style(label).name).contains(sought_, Qt::CaseInsensitive);
    });
  }
  if (sort_column_ == name) {
    // Those without a name of their own stay in the order of their numbers.
    const auto name_of = [&](Label label) {
      return layer.styles().contains(label) ? qt(layer.style(label).name).toLower() : QString();
    };
    if (!layer.styles().empty()) std::ranges::stable_sort(labels, {}, name_of);
  } else if (sort_column_ != number) {
    ByLabel<double> keys;
    for (const Label label : labels) keys[label] = std::fmax(figure(label, sort_column_), -HUGE_VAL);
    std::ranges::stable_sort(labels, {}, [&](Label label) { return keys.of(label); });
  }
  if (sort_order_ == Qt::DescendingOrder) std::ranges::reverse(labels);
  return labels;
}

QStringList LabelRows::longest_figures(int column) const {
  const Interval range = magnitudes_.at(column);
  if (column == voxels || column == number) return {figure_text(range.high)};
  // With all four digits, whatever the extremes happen to have.
  const auto filled = [](double size) { return figure_text(1.111 * std::pow(10, std::floor(std::log10(size)))); };
  const QString sign = column == mean ? "-" : "";
  return {sign + filled(range.low), sign + filled(range.high), "8.888"};
}

double LabelRows::figure(Label label, int column) const {
  const LabelSums& sums = sums_.of(label);
  if (column == number) return label;
  if (column == mean) return sums.mean();
  if (column == deviation) return sums.deviation();
  return static_cast<double>(sums.voxels) * (column == measure && measure_ ? measure_->amount : 1);
}

QVariant LabelRows::data(const QModelIndex& index, int role) const {
  const Layer* layer = model_.document.find(layer_);
  if (!layer) return {};
  const Label label = labels_[index.row()];
  if (index.column() != name) {
    if (role == Qt::TextAlignmentRole) return int{Qt::AlignRight | Qt::AlignVCenter};
    if (role == Qt::ForegroundRole && index.column() == number) return colours::faint;
    return role == Qt::DisplayRole ? figure_text(figure(label, index.column())) : QVariant();
  }
  const LabelStyle style = layer->style(label);
  switch (role) {
    case Qt::DisplayRole:
    case Qt::EditRole:
      return qt(style.name);
    case Qt::ToolTipRole:
      return tooltip(
          qt(text("{}\nValue {}{}.{} Double-click to rename.", style.name, label, style.locked ? ", locked" : "",
                  model_.shows_map() ? "" : " In DICOM: " + coding_of(style).type.meaning + ".")));
    case Qt::DecorationRole:
      return style_icon(style);
    case Qt::CheckStateRole:
      return style.visible ? Qt::Checked : Qt::Unchecked;
    default:
      return {};
  }
}

QVariant LabelRows::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal) return {};
  if (role == Qt::TextAlignmentRole)
    return static_cast<int>((section == name ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
  const QString unit = measure_ ? qt(measure_->unit).replace('2', QChar(0xB2)) : "";
  const QStringList titles{"Name", "Count", unit, band_.isEmpty() ? "Mean" : "Mean\n" + band_.left(10), "SD", "#"};
  const QStringList helps{"Tick a label to show it.",
                          model_.worded("The number of voxels."),
                          "The size in " + unit + ".",
                          band_.isEmpty() ? "The mean value of the image named below."
                                          : "The mean of " + band_ + " of the image named below.",
                          "The standard deviation of its values.",
                          "The label's number."};
  return role == Qt::DisplayRole   ? titles[section]
         : role == Qt::ToolTipRole ? helps[section] + " Click to sort."
                                   : QVariant();
}

Qt::ItemFlags LabelRows::flags(const QModelIndex& index) const {
  return QAbstractTableModel::flags(index) |
         (index.column() == name ? Qt::ItemIsEditable | Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

bool LabelRows::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (role == Qt::CheckStateRole) {
    const bool visible = value.toInt() == Qt::Checked;
    restyle(visible ? "Show label" : "Hide label", {index.row()}, [&](LabelStyle& style) { style.visible = visible; });
    return true;
  }
  const Layer* layer = model_.document.find(layer_);
  if (!layer || value.toString().isEmpty() || value == data(index, Qt::EditRole)) return false;
  const Document::Gesture gesture(model_.document, "Rename label");
  Pick pick = pick_of(index.row());
  if (layer->is<RegionTree>()) {
    // A region's number lasts only until the slider moves, so naming it makes it a label by hand.
    const LayerId source = layer->source;
    pick.label = HandEdits(model_.document, source).merge({pick});
    layer = model_.document.assigned(source);
    model_.make_current(layer->id);
  }
  LabelStyles styles = layer->styles();
  styles[pick.label] = layer->style(pick.label);
  styles[pick.label].name = value.toString().toStdString();
  // The codes that it came with were for its old name.
  styles[pick.label].coding = {};
  model_.document.set({}, layer->id, &Labelling::styles, std::move(styles));
  return true;
}

void LabelRows::restyle(const char* step_name, const std::vector<int>& rows,
                        const std::function<void(LabelStyle&)>& change) {
  const Layer* layer = model_.document.find(layer_);
  if (!layer) return;
  LabelStyles styles = layer->styles();
  for (const int row : rows) {
    LabelStyle style = layer->style(labels_[row]);
    change(style);
    styles[labels_[row]] = style;
  }
  if (styles != layer->styles()) model_.document.set(step_name, layer_, &Labelling::styles, std::move(styles));
}

void LabelRows::search(const QString& words) {
  sought_ = words.trimmed();
  basis_ = {};
  refresh();
}

QStringList LabelRows::some_names() const {
  QStringList names;
  for (int row = 0; row < std::min(rowCount({}), 300); ++row)
    names << data(index(row, name), Qt::DisplayRole).toString();
  return names;
}

void LabelRows::sort(int column, Qt::SortOrder order) {
  sort_column_ = column;
  sort_order_ = order;
  basis_ = {};
  refresh();
}

}  // namespace tessera::ui
