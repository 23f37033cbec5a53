#include "ui/dialogs/go_to.hpp"

#include <QRegularExpression>

#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "io/formats/raster/degrees.hpp"
#include "ui/dialogs/dialogs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

/// One way of naming a place.
struct Notation {
  QString title;
  int count = 2;
  std::function<std::string(Vec3 world)> spell;
  std::function<std::optional<Vec3>(Vec3 numbers)> world_at;
};

std::vector<Notation> notations_for(const Image& image) {
  const Geometry& geometry = image.geometry();
  const bool is_volume = image.size().z > 1;
  std::vector<Notation> all;
  if (const io::Degrees degrees(geometry); degrees.at(geometry.to_world.origin)) {
    const auto spell = [=](Vec3 world) {
      const io::LatLon place = degrees.at(world).value_or(io::LatLon());
      return text("{:.6f}, {:.6f}", place.latitude, place.longitude);
    };
    all.push_back({"Latitude, longitude", 2, spell, [=](Vec3 typed) { return degrees.world_at({typed.x, typed.y}); }});
  }
  if (geometry.space == Space::map)
    all.push_back({"X, Y in the map's own system", 2,
                   [](Vec3 world) { return text("{:.10g}, {:.10g}", world.x, world.y); },
                   [](Vec3 typed) { return typed; }});
  const auto spell_index = [=, to_index = geometry.to_world.inverse()](Vec3 world) {
    const Voxel at = nearest_voxel(to_index(world));
    return is_volume ? text("{}, {}, {}", at.x, at.y, at.z) : text("{}, {}", at.x, at.y);
  };
  if (!image.metadata().window_in || !image.metadata().window_in->reduced)
    all.push_back({is_volume ? "Voxel, counted from 0" : "Pixel, counted from 0", is_volume ? 3 : 2, spell_index,
                   geometry.to_world});
  if (geometry.space == Space::patient && is_volume)
    all.push_back({"Left, posterior, superior in mm", 3,
                   [](Vec3 world) { return text("{:.1f}, {:.1f}, {:.1f}", world.x, world.y, world.z); },
                   [](Vec3 typed) { return typed; }});
  return all;
}

/// Decimal numbers, each of which may have a degree sign and a letter of the compass after it.
std::optional<Vec3> numbers_typed(const QString& words, int count) {
  static const QRegularExpression number(R"(\G[\s,;(]*([-+]?\d+(?:\.\d*)?)\s*°?\s*([NSEW]?)[\s)]*)",
                                         QRegularExpression::CaseInsensitiveOption);
  Vec3 numbers;
  int found = 0;
  qsizetype end = 0;
  bool starts_with_longitude = false;
  for (const QRegularExpressionMatch& match : number.globalMatch(words)) {
    if (found == count) return {};
    const QString side = match.captured(2).toUpper();
    if (found == 0) starts_with_longitude = side == "E" || side == "W";
    numbers[found++] = match.captured(1).toDouble() * (side == "S" || side == "W" ? -1 : 1);
    end = match.capturedEnd();
  }
  if (starts_with_longitude) std::swap(numbers.x, numbers.y);
  return found == count && end == words.size() ? std::optional(numbers) : std::nullopt;
}

}  // namespace

void ask_to_go_to(Model& model, QWidget* window) {
  const std::vector<Notation> notations = notations_for(model.source()->image);
  QLineEdit* line = make_line("place", {}, "Decimal numbers, with commas between them.");
  const auto show = [=, here = model.navigation.cursor_world()](int chosen) {
    line->setText(qt(notations[chosen].spell(here)));
    line->setFocus();
    line->selectAll();
  };
  QComboBox* kind = make_choice({}, "What the numbers are.", show);
  kind->setObjectName("notation");
  for (const Notation& notation : notations) kind->addItem(notation.title);
  ask_with(window, "Go to", {kind, line}, [=, &model, source = model.source_id()] {
    if (model.source_id() != source) return;
    const Notation& notation = notations[kind->currentIndex()];
    const auto numbers = numbers_typed(line->text(), notation.count);
    if (!numbers)
      return model.said(
          Severity::error,
          QString("'%1' is not %2 decimal numbers with commas between them.").arg(line->text()).arg(notation.count));
    const auto world = notation.world_at(*numbers);
    if (!world || !voxel_at(model.source()->image, *world))
      return model.said(
          Severity::error,
          QString("%1 lies outside the image. It was read as: %2.").arg(line->text(), notation.title.toLower()));
    model.navigation.go_to(*world);
  });
  show(0);
}

}  // namespace tessera::ui
