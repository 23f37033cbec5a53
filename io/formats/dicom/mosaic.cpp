#include "io/formats/dicom/describe.hpp"
#include "io/formats/dicom/private_tags.hpp"

namespace tessera::io {

std::vector<Slice> unpack_mosaic(Tags tags, const Slice& whole) {
  const std::vector<double> count = csa_numbers(tags, "NumberOfImagesInMosaic");
  const std::vector<double> normal = csa_numbers(tags, "SliceNormalVector");
  if (count.empty() || !(count[0] >= 1 && count[0] <= std::min(whole.columns * 1.0 * whole.rows, 4096.0)) ||
      normal.size() < 3 || !whole.position || !whole.spacing) {
    throw Error(
        "this Siemens mosaic has lost the private header that says how its slices lie; export it again with private "
        "tags kept");
  }
  const int side = static_cast<int>(std::ceil(std::sqrt(count[0])));
  Slice tile = whole;
  tile.columns = whole.columns / side;
  tile.rows = whole.rows / side;
  if (tile.columns == 0 || tile.rows == 0) throw Error("the mosaic is too small for its number of slices");
  // The stated position is that of the whole mosaic, were it centred on the first slice.
  const Vec3 first = *whole.position + whole.along_row * ((*whole.spacing)[0] * (whole.columns - tile.columns) / 2) +
                     whole.along_column * ((*whole.spacing)[1] * (whole.rows - tile.rows) / 2);
  const double step = std::copysign(whole.stated_step > 0 ? whole.stated_step : whole.thickness,
                                    dot(whole.normal(), {normal[0], normal[1], normal[2]}));
  std::vector<Slice> tiles;
  for (int i = 0; i < count[0]; ++i) {
    tile.corner = {i % side * tile.columns, i / side * tile.rows, 0};
    tile.position = first + whole.normal() * (i * step);
    tiles.push_back(tile);
  }
  return tiles;
}

std::vector<Slice> unpack_grid(Tags tags, const Slice& whole) {
  const auto list = private_tag(tags, 0x0065, "Image Private Header", 0x51);
  const std::vector<Tags> places = list ? tags.items(*list) : std::vector<Tags>();
  const auto is_placed = [](Tags place) { return place.vector(DCM_ImagePositionPatient).has_value(); };
  if (places.empty() || !std::ranges::all_of(places, is_placed))
    throw Error(
        "this grid of slices has lost the private header that says how they lie; export it again with private tags "
        "kept");
  const int count = static_cast<int>(places.size());
  const int across = static_cast<int>(std::ceil(std::sqrt(count)));
  Slice tile = whole;
  tile.columns = whole.columns / across;
  tile.rows = whole.rows / ceil_div(count, across);
  if (tile.columns == 0 || tile.rows == 0) throw Error("the grid is too small for its number of slices");
  std::vector<Slice> tiles;
  for (int i = 0; i < count; ++i) {
    tile.corner = {i % across * tile.columns, i / across * tile.rows, 0};
    tile.position = places[i].vector(DCM_ImagePositionPatient);
    tiles.push_back(tile);
  }
  return tiles;
}

}  // namespace tessera::io
