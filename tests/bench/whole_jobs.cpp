// Whole commands at the sizes that people have: a CT, and a tile of a satellite.
#include <sqlite3.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/base/hash.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "tests/bench/commands.hpp"
#include "tests/bench/inputs.hpp"

namespace tessera::bench {

namespace {

namespace fs = std::filesystem;

/// The milliseconds that SQLite takes for so many rows of one blob, with this many bytes in all.
double time_sqlite(const fs::path& file, std::int64_t rows, std::int64_t bytes) {
  const std::string blob(bytes / rows, 'x');
  const Stopwatch watch;
  sqlite3* database = nullptr;
  sqlite3_stmt* insert = nullptr;
  sqlite3_open(file.c_str(), &database);
  sqlite3_exec(
      database,
      "PRAGMA page_size = 65536; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; CREATE TABLE t (b); BEGIN",
      nullptr, nullptr, nullptr);
  sqlite3_prepare_v2(database, "INSERT INTO t VALUES (?)", -1, &insert, nullptr);
  sqlite3_bind_blob64(insert, 1, blob.data(), blob.size(), nullptr);
  std::int64_t added = 0;
  for (; added < rows && sqlite3_step(insert) == SQLITE_DONE; ++added) sqlite3_reset(insert);
  sqlite3_finalize(insert);
  const bool written = sqlite3_exec(database, "COMMIT", nullptr, nullptr, nullptr) == SQLITE_OK && added == rows;
  sqlite3_close(database);
  const double milliseconds = watch.milliseconds();
  fs::remove(file);
  if (!written) throw Error("SQLite could not write its rows");
  return milliseconds;
}

Image cloudy_date(const Image& scene, int date) {
  constexpr int bands = 4;
  Image image(SampleType::uint16, scene.size(), scene.geometry(), bands);
  const auto values = image.writable<std::uint16_t>();
  const SampleView view = scene.view();
  parallel_each(scene.size().count(), 1 << 16, [&](std::int64_t i) {
    const Voxel at = scene.size().voxel(i);
    const bool is_clouded = std::sin(at.x / 170.0 + 2.4 * date) + std::sin(at.y / 230.0 - date) > 0.45;
    for (int band = 0; band < bands; ++band) {
      const auto noise = static_cast<float>(scramble((i * bands + band) * 24 + date) % 100);
      values[i * bands + band] =
          is_clouded ? 0 : static_cast<std::uint16_t>(100 + 30 * std::fmax(view.at(i, band), 0.0F) + noise);
    }
  });
  return image;
}

class WholeJobs {
 public:
  explicit WholeJobs(Bench& bench) : commands(bench), bench_(bench) {}

  std::string original(const char* name) const { return fs::absolute(bench_.file(name)); }

  std::string ct() {
    return made_once("ct", [&] { return large_ct(bench_.input("strokes_ct_image")); });
  }

  std::string labels_on_ct(const std::string& name) {
    return made_once(name, [&] { return on_large_ct(bench_.input(name), large_ct(bench_.input("strokes_ct_image"))); });
  }

  /// Raleigh's six bands, repeated.
  std::string tile(int side) {
    return made_once(text("tile{}", side), [&] { return repeated_to(bench_.input("raleigh"), {side, side, 1}); });
  }

  /// 24 dates of 5,490² in four bands of 16 bits: Raleigh's with noise, of which clouds have set a third to 0.
  std::string dates() {
    const fs::path folder = bench_.keep_inputs ? fs::absolute(bench_.data / "whole_dates") : commands.scratch("dates");
    if (fs::exists(folder)) return folder;
    fs::create_directories(folder);
    const Image scene = repeated_to(bench_.input("raleigh"), {5490, 5490, 1});
    for (int date = 0; date < 24; ++date) {
      const fs::path stem = folder / text("2024-{:02}-{:02}", 1 + date / 2, 1 + 15 * (date % 2));
      as_file(cloudy_date(scene, date), stem);
      fs::remove(stem.string() + ".raw");
    }
    return folder;
  }

  Words classify(const std::string& scene) const {
    return {"classify", scene, "--train", original("train.geojson"), "--field", "class_id"};
  }

  /// The floor of a command whose largest file is this GeoPackage, with a row for each of what `figure` counts.
  void time_floor(const char* package, const char* figure) {
    const std::int64_t rows =
        nlohmann::json::parse(std::ifstream(commands.results() / "report.json"))["results"][figure];
    const auto bytes = static_cast<std::int64_t>(fs::file_size(commands.results() / package));
    fs::remove_all(commands.results());
    bench_.record(
        {.name = bench_.name(),
         .size = {},
         .place = {},
         .total_ms = time_sqlite(commands.scratch("floor.db"), rows, bytes),
         .outcome = text("its floor: SQLite alone, taking {} in {} rows", bytes_text(bytes), count_text(rows))});
  }

  Commands commands;

 private:
  std::string made_once(const std::string& name, const std::function<Image()>& make) {
    // The peers read them after this program has ended.
    const fs::path stem = bench_.keep_inputs ? fs::absolute(bench_.data / ("whole_" + name)) : commands.scratch(name);
    if (!files_.contains(name)) files_[name] = as_file(make(), stem);
    return files_.at(name);
  }

  Bench& bench_;
  std::map<std::string, std::string> files_;
};

Words with_only(Words words, const char* file) {
  words.insert(words.end(), {"--only", file});
  return words;
}

void scan_cases(Bench& bench, WholeJobs& jobs) {
  Commands& commands = jobs.commands;
  const auto organs = [&] { return jobs.labels_on_ct("strokes_ct_labels"); };
  bench.add("whole/ct-strokes",
            [&] { commands.time_first({"strokes", jobs.ct(), "--strokes", jobs.labels_on_ct("strokes_ct_strokes")}); });
  bench.add("whole/ct-watershed", [&] { commands.time_first({"watershed", jobs.ct(), "--regions", "500"}); });
  bench.add("whole/ct-tidy", [&] { commands.time_first({"tidy", organs(), "--smooth", "2"}); });
  bench.add("whole/ct-compare", [&] {
    execute({beside_this_program("tessera-cli"), "tidy", organs(), "--margin", "3", "-o", commands.scratch("grown")});
    commands.time_first({"compare", commands.scratch("grown/labels.nii.gz"), organs()});
  });
  bench.add("whole/ct-surfaces", [&] { commands.time_conversion({organs(), commands.scratch("organs.stl")}); });
  bench.add("whole/ct-table",
            [&] { commands.time_conversion({"--reference", jobs.ct(), organs(), commands.scratch("organs.csv")}); });
  bench.add("whole/grow", [&] {
    const std::string brain = jobs.original("tissue_icbm1mm_f40_n3_image.raw");
    commands.time({"grow", brain, "--seed", "125,116,117", "--range", "135,165"}, {brain});
  });
  bench.add("whole/brain-atlas", [&] {
    commands.time({"brain", jobs.original("head256.nii.gz"), "--atlas", jobs.original("icbm_t1.nii.gz"),
                   "--atlas-labels", jobs.original("icbm_cerebra.nii.gz")});
  });
}

void scene_cases(Bench& bench, WholeJobs& jobs) {
  Commands& commands = jobs.commands;
  const auto segment = [&](int side) { return Words{"multires", jobs.tile(side), "--scale", "30"}; };
  bench.add("whole/classify", [&] { commands.time_first(jobs.classify(jobs.original("raleigh.tif"))); });
  bench.add("whole/change",
            [&] { commands.time_first({"change", jobs.original("2000.tif"), jobs.original("2003.tif")}); });
  bench.add("whole/multires", [&] { commands.time_first(segment(3000)); });
  bench.add("whole/outlines", [&] {
    const fs::path folder =
        bench.keep_inputs ? fs::absolute(bench.data / "whole_segments") : commands.scratch("segments");
    execute({beside_this_program("tessera-cli"), "multires", jobs.tile(3000), "--scale", "30", "--only", "labels", "-o",
             folder});
    commands.time_conversion({folder / "labels.tif", commands.scratch("outlines.gpkg")}, {folder / "labels.tif"});
  });

  bench.add("large/composite",
            [&] { commands.time({"composite", jobs.dates(), "--nodata", "0", "--memory", "8GB"}, {jobs.dates()}); });
  bench.add("large/instances", [&] { commands.time({"instances", jobs.tile(6000), "--band", "4"}); });

  constexpr int side = 10980;
  bench.add("large/tile-index", [&] {
    commands.time_first({"calculate", jobs.tile(side), "--expression", "(b4-b3)/(b4+b3)"}, {jobs.tile(side)});
  });
  bench.add("large/tile-labels", [&] { commands.time_first(with_only(segment(side), "labels")); });
  bench.add("large/tile-multires", [&] {
    commands.time_first(segment(side));
    jobs.time_floor("segments.gpkg", "segments");
  });
  bench.add("large/tile-classes",
            [&] { commands.time_first(with_only(jobs.classify(jobs.tile(side)), "classes.tif")); });
  bench.add("large/tile-classify", [&] {
    commands.time_first(jobs.classify(jobs.tile(side)));
    jobs.time_floor("objects.gpkg", "objects");
  });
}

}  // namespace

void whole_job_cases(Bench& bench) {
  WholeJobs jobs(bench);
  scan_cases(bench, jobs);
  scene_cases(bench, jobs);
}

}  // namespace tessera::bench
