#include "ui/views/attribute_card.hpp"

#include "core/document/checking.hpp"
#include "core/image/crop.hpp"
#include "core/labels/attribute_table.hpp"
#include "core/labels/attributes.hpp"
#include "core/labels/points.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

/// Looks only at the rows that the label is in, so that a click on a large scene is answered at once.
Attributes measure_one(const Layer& layer, Label label) {
  const LabelSums sums = layer_sums(layer).of(label);
  if (sums.voxels == 0) return {};
  const Image& image = layer.statistics().of.image;
  const Extent size = image.size();
  const int top = size.voxel(sums.begin).y;
  const int bottom = size.voxel(sums.end - 1).y;
  const Box rows{{0, top, 0}, {size.x, bottom - top + 1, 1}};
  const Image stored = cropped(layer.image, rows);
  const Image alone = make_labels(stored, 1, [&](std::int64_t first, std::span<Label> labels) {
    read_labels(stored, first, std::ssize(labels), labels.data());
    const Layer::Lookup shown = layer.shown();
    for (Label& one : labels) one = shown(one) == label ? 1 : 0;
  });
  return measure_labels(alone, cropped(image.frame(0), rows));
}

/// A title and its value.
using Facts = std::vector<std::pair<QString, QString>>;

void add_fact(Facts& facts, const std::string& title, double value) {
  facts.emplace_back(qt(title), figure_text(value));
  if (title == "area_m2" && value >= 1e3) facts.emplace_back("area_ha", figure_text(value / 1e4));
}

Facts facts_about(const Layer& layer, Label label) {
  Facts facts;
  if (holds_sample(layer)) return {{"class", qt(sample_labels(*layer.attributes()).at(label - 1))}};
  const AttributeTable* known = layer.attributes();
  for (int column = 0; known && column < known->columns(); ++column) {
    if (column < std::ssize(known->fields.columns)) {
      facts.emplace_back(qt(known->title(column)), qt(known->words(column, label - 1)).left(40));
    } else {
      add_fact(facts, known->title(column), known->number(column, label - 1));
    }
  }
  if (known && (known->only_fields || !known->measures.empty())) return facts;
  const Attributes measures = measure_one(layer, label);
  // If every band has a name, its mean and deviation are there twice, by number and then by name.
  const std::size_t doubled = 2 * static_cast<std::size_t>(layer.statistics().of.image.channels());
  const std::size_t numbered = std::ranges::find(measures.columns, "mean_1") - measures.columns.begin();
  const bool all_named = measures.columns.size() == numbered + 2 * doubled;
  const std::span<const double> values = measures.values.span();
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!all_named || i < numbered || i >= numbered + doubled) add_fact(facts, measures.columns[i], values[i]);
  }
  return facts;
}

QString attribute_table(const std::string& title, const Facts& facts) {
  constexpr std::size_t most_rows = 24;
  QString table = "<b>" + qt(title).toHtmlEscaped() + "</b><table>";
  for (const auto& [name, value] : std::span(facts).first(std::min(facts.size(), most_rows)))
    table += QString("<tr><td>%1&nbsp;&nbsp;</td><td align=right>%2</td></tr>")
                 .arg(name.toHtmlEscaped(), value.toHtmlEscaped());
  return table + "</table>";
}

}  // namespace

AttributeCard::AttributeCard(Model& model, QWidget* over) : QLabel(over) {
  setObjectName("attributes");
  setTextFormat(Qt::RichText);
  setAttribute(Qt::WA_TransparentForMouseEvents);
  move(10, 10);
  hide();
  model.follow(Change::selection | Change::labels | Change::history | Change::display, this, [this, &model] {
    const Selection& selection = model.highlight().selected;
    const Layer* layer = selection.size() == 1 ? model.document.find(selection.begin()->layer) : nullptr;
    if (!layer || layer->image.size().z > 1 || model.document.in_gesture()) return hide();
    const Label label = selection.begin()->label;
    const Facts facts = facts_about(*layer, label);
    setVisible(!facts.empty());
    if (isHidden()) return;
    setText(attribute_table(layer->style(label).name, facts));
    adjustSize();
    raise();
  });
}

}  // namespace tessera::ui
