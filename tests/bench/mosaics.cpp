// Whole commands on scenes that are larger than memory.
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>
#include "core/base/text.hpp"
#include "io/file/destination.hpp"
#include "io/file/temporary.hpp"
#include "io/formats/raw/raw.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/inputs.hpp"
#include "tests/bench/process.hpp"

namespace tessera::bench {
namespace {

namespace fs = std::filesystem;

/// A VRT of one file, which is repeated from the top left corner.
std::string repeating(const std::string& file, Extent tile, int bands, const char* type, Extent size) {
  std::string xml = text(R"(<VRTDataset rasterXSize="{}" rasterYSize="{}"><SRS>EPSG:32636</SRS>)", size.x, size.y);
  xml += "<GeoTransform>450000, 0.15, 0, 40000, 0, -0.15</GeoTransform>";
  for (int band = 1; band <= bands; ++band) {
    xml += text(R"(<VRTRasterBand dataType="{}" band="{}">)", type, band);
    for (int y = 0; y < size.y; y += tile.y) {
      for (int x = 0; x < size.x; x += tile.x) {
        xml += text("<SimpleSource><SourceFilename>{}</SourceFilename><SourceBand>{}</SourceBand>", file, band);
        xml += text(R"(<SrcRect xOff="0" yOff="0" xSize="{}" ySize="{}"/>)", tile.x, tile.y);
        xml += text(R"(<DstRect xOff="{}" yOff="{}" xSize="{}" ySize="{}"/></SimpleSource>)", x, y, tile.x, tile.y);
      }
    }
    xml += "</VRTRasterBand>";
  }
  return xml + "</VRTDataset>";
}

/// The most memory that a running process has held, in bytes.
std::int64_t peak_of(int process) {
  std::ifstream status(text("/proc/{}/status", process));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("VmHWM:")) return 1024 * std::stoll(line.substr(6));
  }
  return 0;
}

/// A real scene with its mirror images, repeated to any size.
class Mosaic {
 public:
  Mosaic(Bench& bench, Extent size) : bench_(bench), size_(size) {
    fs::create_directories(folder_.path());
    const Image scene = bench.input("kampala_rgb_15cm");
    tile_ = {2 * scene.size().x, 2 * scene.size().y, 1};
    const std::string file = as_file(mirrored_to(scene, tile_), at("tile"));
    io::write_file(at("mosaic.vrt"), {repeating(file, tile_, 3, "Byte", size)});
  }

  /// Times `multires` at the first place. The host's memory is that of the whole process.
  Row segment(const Words& flags) const {
    Words words{beside_this_program("tessera-cli"), "multires", at("mosaic.vrt"), "-o", at("out")};
    words.insert(words.end(), flags.begin(), flags.end());
    Row row{.name = bench_.name(), .size = text("{} x {}", size_.x, size_.y), .place = bench_.places()[0].first};
    row.total_ms = execute(words, [&](int process) {
      row.host_bytes = std::max(row.host_bytes, peak_of(process));
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    });
    const auto report = nlohmann::json::parse(std::ifstream(at("out/report.json")));
    row.compute_ms = report["runs"][0]["total_ms"];
    row.place.device = report["runs"][0]["device"] == "gpu" ? Device::gpu : Device::cpu;
    row.outcome = text("{} segments, {} cut by strips", report["results"]["segments"].dump(),
                       report["results"].value("cut_by_strips", 0));
    return row;
  }

  /// The most borders above any row, over those above the same row of the other tiles. A seam would give 5 or more.
  double worst_seam() const {
    const Extent column{std::min(size_.x, 4 * tile_.x), size_.y, 1};
    io::write_file(at("column.vrt"), {repeating(at("out/labels.tif"), column, 1, "UInt32", column)});
    execute({beside_this_program("tessera-cli"), "convert", at("column.vrt"), at("column.raw")});
    const Image labels = io::read_raw(at("column.raw"));
    const auto samples = labels.samples<std::uint32_t>();
    std::vector<double> borders(column.y);
    for (std::int64_t i = column.x; i < column.count(); ++i)
      borders[i / column.x] += samples[i] != samples[i - column.x];
    double worst = 0;
    for (int row = 1; row < tile_.y; ++row) {
      std::vector<double> alike;
      for (int y = row; y < column.y; y += tile_.y) alike.push_back(borders[y]);
      std::ranges::sort(alike);
      // The rows at which the scene is mirrored have no borders at all.
      worst = std::max(worst, alike.back() / std::max(alike[alike.size() / 2], 0.05 * column.x));
    }
    return worst;
  }

 private:
  std::string at(const char* name) const { return folder_.path() / name; }

  Bench& bench_;
  Extent size_, tile_;
  io::Temporary folder_{fs::temp_directory_path()};
};

}  // namespace

void mosaic_cases(Bench& bench) {
  bench.add("command/mosaic-roi",
            [&] { bench.record(Mosaic(bench, {60'000, 40'000, 1}).segment({"--roi", "41000,41500,30000,30500"})); });
  bench.add("large/mosaic", [&] {
    const Mosaic mosaic(bench, {30'000, 30'000, 1});
    Row row = mosaic.segment({"--memory", "12GB"});
    row.outcome += text("; a row has at most {:.2f} times the borders of its likes", mosaic.worst_seam());
    bench.record(row);
  });
  bench.add("large/mosaic-4GB", [&] { bench.record(Mosaic(bench, {30'000, 30'000, 1}).segment({"--memory", "4GB"})); });
}

}  // namespace tessera::bench
