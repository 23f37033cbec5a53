#include "ui/panels/attribute_card.hpp"

#include "core/base/text.hpp"
#include "core/image/crop.hpp"
#include "core/labels/attributes.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

/// Looks only at the rows that the label is in, so that a click on a large scene is answered at once.
Attributes measure_one(const Layer& layer, Label label) {
  const LabelSums sums = layer_sums(layer).of(label);
  if (sums.voxels == 0) return {};
  const Image& image = layer.statistics().of.image;
  const Extent size = image.size();
  const int top = size.voxel(sums.begin).y, bottom = size.voxel(sums.end - 1).y;
  const Box rows{{0, top, 0}, {size.x, bottom - top + 1, 1}};
  const Image stored = cropped(layer.image, rows);
  const Image alone = make_labels(stored, 1, [&](std::int64_t first, std::span<Label> labels) {
    read_labels(stored, first, std::ssize(labels), labels.data());
    const Layer::Lookup shown = layer.shown();
    for (Label& one : labels) one = shown(one) == label ? 1 : 0;
  });
  return measure_labels(alone, cropped(image, rows));
}

QString attribute_table(const std::string& title, const Attributes& measures) {
  constexpr std::size_t most_rows = 24;
  QString table = "<b>" + qt(title).toHtmlEscaped() + "</b><table>";
  for (std::size_t i = 0; i < std::min(measures.columns.size(), most_rows); ++i) {
    const double value = measures.values[i];
    table += qt(text("<tr><td>{}&nbsp;&nbsp;</td><td align=right>{}</td></tr>", measures.columns[i],
                     std::abs(value) >= 1000 ? count_text(std::llround(value)) : text("{:.4g}", value)));
  }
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
    const Attributes measures = measure_one(*layer, label);
    setVisible(!measures.labels.empty());
    if (isHidden()) return;
    setText(attribute_table(layer->style(label).name, measures));
    adjustSize();
    raise();
  });
}

}  // namespace tessera::ui
