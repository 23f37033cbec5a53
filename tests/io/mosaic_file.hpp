#pragma once

#include "core/base/text.hpp"
#include "io/formats/raster/raster.hpp"
#include "tests/support/places.hpp"

namespace tessera::test {

/// A VRT of 60,000 x 40,000 pixels from the landscape's corner, which is empty but for a tile of uint16 bands.
inline io::Path write_mosaic(const Image& tile, Voxel corner, const io::Path& folder) {
  io::write_tiff(tile, false, folder / "tile.tif");
  std::string bands;
  for (int band = 1; band <= tile.channels(); ++band) {
    bands += text(
        R"(<VRTRasterBand dataType="UInt16" band="{0}"><NoDataValue>0</NoDataValue><SimpleSource><SourceFilename relativeToVRT="1">tile.tif</SourceFilename>
      <SourceBand>{0}</SourceBand><SrcRect xOff="0" yOff="0" xSize="{1}" ySize="{2}"/><DstRect xOff="{3}" yOff="{4}" xSize="{1}" ySize="{2}"/></SimpleSource></VRTRasterBand>)",
        band, tile.size().x, tile.size().y, corner.x, corner.y);
  }
  write_text(
      folder / "mosaic.vrt",
      R"(<VRTDataset rasterXSize="60000" rasterYSize="40000"><SRS>EPSG:32633</SRS><GeoTransform>500000, 1, 0, 5350000, 0, -1</GeoTransform>)" +
          bands + "</VRTDataset>");
  return folder / "mosaic.vrt";
}

}  // namespace tessera::test
