#include "io/formats/workspace/workspace.hpp"

#include "core/image/crop.hpp"
#include "core/image/provenance.hpp"
#include "core/image/recording.hpp"
#include "core/samples/echoes.hpp"

#include "core/document/new_layers.hpp"
#include "core/labels/points.hpp"
#include "core/samples/landscape.hpp"
#include "core/samples/seasons.hpp"
#include "core/samples/wavelets.hpp"
#include "tests/io/files.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

Image scan() {
  return image_of(
      SampleType::int16, {12, 9, 4}, [](Voxel at) { return 50 * std::abs(at.x % 4 - 2) + at.y % 3; },
      Geometry::patient({0.5, 0.75, 2}, {-3, 4, 5}));
}

/// Large enough for a backup to keep it in a file of its own.
Image stripes() {
  return image_of(SampleType::uint8, {80, 64, 1}, [](Voxel at) { return at.x % 5; });
}

/// A little of everything that can be saved. The files in tests/fixtures hold this, and the second also `stripes`.
Workspace example() {
  Workspace work{.layers = {{.name = "scan \xFF",
                             .image = scan(),
                             .display = {.window = {-5, 90}, .colour_map = ColourMap::hot},
                             .id = 1}},
                 .viewing = {},
                 .runs = {},
                 .current = 2};
  work.layers[0].as<Opened>()->seeds = {{{1, 2, 3}, 7, Interval{0, 60}}};
  work.layers[0].as<Opened>()->measurements = {{Measurement::Kind::ruler, {{{0, 5, 5}, {3, 9, 5}, {}}}}};
  work.layers[0].image.metadata().provenance =
      std::make_shared<const Provenance>(std::string("\0\xFE", 2), std::vector<SourceImage>{{"1.2", "3.4", 0, {}}});
  const auto add = [&](Layer layer, LayerId source) {
    layer.id = static_cast<LayerId>(work.layers.size()) + 1;
    layer.source = source;
    if (layer.is_labels()) measure_layer(layer, measured_on(work.layers.at(source - 1)));
    work.layers.push_back(std::move(layer));
  };
  add(layers_from("watershed", scan(), {{"gradient", "none"}, {"regions", 3}})[0], 1);
  add({.name = "My labels",

       .image = image_of(
           SampleType::uint16, {12, 9, 4}, [](Voxel at) { return at.x < 2; }, scan().geometry()),
       .kind = HandLabels{{{{1, {"=1+1", 0x123456, true, true}}}}}},
      1);
  const Image scene = with_no_data(landscape_phantom({24, 16, 1}).image, 0);
  add({.name = "scene", .image = scene}, 0);
  add(layers_from("multires", scene, {{"scale", std::vector{20.0, 200.0}}})[0], 4);
  Recording recording = simulate_echoes({}, 1500, {-5, 5});
  recording.samples = image_of(SampleType::float32, {64, 4, 2}, [](Voxel at) { return at.x % 4; });
  Context context;
  add(opened_layer({"echoes", recording}, context), 0);
  work.viewing[1] = {Voxel{3, 2, 1}, {{{2, {1, 0, 0}}, {}, {}}}};
  work.runs = {{.task = "Watershed",
                .image = "scan",
                .when = {},
                .summary = {},
                .timing = {},
                .parameters = "--regions 3",
                .command = {}}};
  return work;
}

void check_whole(const io::Path& path) {
  const Workspace work = open_saved_work(path);
  REQUIRE(work.layers.size() >= 6);
  const Layer& source = work.layers[0];
  const Layer& regions = work.layers[1];
  const Layer& segments = work.layers[4];
  CHECK(source.name == "scan \xFF");
  CHECK((same_grid(source.image, scan()) && values_of(source.image) == values_of(scan())));
  CHECK(source.display == Display{.window = {-5, 90}, .colour_map = ColourMap::hot});
  CHECK(source.marks().seeds == std::vector<Seed>{{{1, 2, 3}, 7, Interval{0, 60}}});
  CHECK(quantities_text(quantities_of(source.marks().measurements.at(0), source.image)) == "5.00 mm");
  CHECK(source.image.metadata().provenance->header == std::string("\0\xFE", 2));
  CHECK(connected_parts(layer_voxels(regions)) == 3);
  CHECK(cut_by_count(*regions.as<RegionTree>()->hierarchy, 3) == *regions.shown().cut);
  CHECK(regions.origin.product == "labels");
  CHECK(regions.statistics().of.name == source.name);
  CHECK(work.layers[2].style(1) == LabelStyle{"=1+1", 0x123456, true, true});
  CHECK(layer_sums(work.layers[2]).of(1).voxels == 72);
  CHECK(labels_of(segments).parents.size() == segments.shown().cut->regions + 1);
  CHECK_THAT(work.layers[3].image.geometry().ground->at({}).area, WithinAbs(1, 0.01));
  CHECK(work.layers[5].marks().recording->samples.value({7, 1, 1}) == 3);
  CHECK((work.viewing.at(1).cursor == Voxel{3, 2, 1} && work.viewing.at(1).cameras[0].zoom == 2));
  CHECK((work.runs.at(0).parameters == "--regions 3" && work.current == 2));
}

}  // namespace

TEST_CASE("saved work comes back whole after it is moved") {
  const TemporaryFolder here;
  const TemporaryFolder there;
  io::write_workspace(example(), here / "a.tessera");
  std::filesystem::rename(here / "a.tessera", there / "b.tessera");
  check_whole(there / "b.tessera");
}

TEST_CASE("work saved in format 1 still opens") { check_whole(io::Path(TESSERA_FIXTURES) / "version-1.tessera"); }

TEST_CASE("a backup in format 2 still opens") {
  const io::Path path = io::Path(TESSERA_FIXTURES) / "version-2.tessera";
  check_whole(path);
  CHECK(values_of(open_saved_work(path).layers.back().image) == values_of(stripes()));
}

TEST_CASE("focused beams of a curved probe come back, from new work and from format 3") {
  const TemporaryFolder folder;
  const Scanner scanner{
      .waves = waves_from({-2e-3, 2e-3}, 0.012, 3), .elements = 16, .radius = 0.04, .ranges = {0.01, 0.015}};
  Context context;
  Layer layer = opened_layer({"beams", record_echoes(scanner, {{0, 0.012}}, {})}, context);
  layer.id = 1;
  io::write_workspace({.layers = {layer}, .viewing = {}, .runs = {}, .current = 1}, folder / "a.tessera");
  for (const io::Path& path : {folder / "a.tessera", io::Path(TESSERA_FIXTURES) / "version-3.tessera"}) {
    const auto recording = open_saved_work(path).layers.at(0).marks().recording;
    const Wave& last = recording->waves.at(2);
    CHECK((recording->radius == 0.04 && last.front == Wave::Front::focused && last.origin == 2e-3));
    CHECK_THAT(last.distance, WithinRel(std::hypot(2e-3, 0.012)));
    CHECK_THAT(last.fired.value().high, WithinRel(5e-3));
  }
}

TEST_CASE("reports, the order of layers and their files come back, from new work and from format 4") {
  const TemporaryFolder folder;
  Workspace work = example();
  const RunReport report{
      .id = 9,
      .task = "grow",
      .title = "Region growing",
      .summary = "2 regions",
      .has_layers = true,
      .figures = {{{"figure", {}, {"voxels"}}, {"value", {}, {"12"}}}},
      .items = {{"curve", "Scores", true, {{{"x", {1, 2}}, {"y", {3, NAN}}}}}, {"model", "Model", false, {}, "{}"}},
      .runs = {{Device::gpu, "A card", 1, {1, 2, 7}}, {Device::cpu, "A processor", 16, {0, 0, 70}}},
      .agreement = Agreement{1, "labels identical"}};
  work.runs.emplace_back().source = 1;
  work.runs.back().reports = {std::make_shared<const RunReport>(report)};
  work.layers[0].display.colour_map = ColourMap::vegetation;
  work.layers[1].origin.report = 9;
  work.layers[1].origin.renamed = true;
  work.layers[2].as<Labelling>()->file = "/study/seg.nii.gz";
  std::swap(work.layers[1], work.layers[2]);
  io::write_workspace(work, folder / "a.tessera");
  for (const io::Path& path : {folder / "a.tessera", io::Path(TESSERA_FIXTURES) / "version-4.tessera"}) {
    const Workspace read = open_saved_work(path);
    const RunReport& again = *read.runs.back().reports.at(0);
    CHECK((again.summary == "2 regions" && again.figures.columns.at(1).words.at(0) == "12" &&
           again.items.at(1).words == "{}"));
    CHECK((again.items[0].is_curve && std::isnan(again.items[0].table.columns.at(1).values.at(1))));
    CHECK((again.runs.at(0).device == Device::gpu && again.runs.at(1).timing.total_ms == 70 &&
           again.agreement.value().share == 1));
    CHECK((read.layers[0].display.colour_map == ColourMap::vegetation &&
           read.layers[1].label_file() == "/study/seg.nii.gz"));
    CHECK((read.layers[2].origin.report == again.id && read.layers[2].origin.renamed));
  }
}

TEST_CASE("labels with frames are saved in format 5, with their key frames") {
  const TemporaryFolder folder;
  const Image cine = image_of(SampleType::uint8, {6, 2, 4}, [](Voxel at) { return 10 * at.z; }).slices_as_frames();
  const Image moving =
      image_of(SampleType::uint8, {6, 2, 4}, [](Voxel at) { return at.x == at.z % 2 ? 3 : 0; }).slices_as_frames();
  Workspace work{{{.name = "cine", .image = cine, .display = {.frame = 3}, .id = 1}}, {}, {}, 1};
  work.layers.push_back(label_layer("tracked", {.image = moving, .key_frames = {2}}, measured_on(work.layers[0])));
  work.layers[1].id = 2;
  work.layers[1].source = 1;
  io::write_workspace(work, folder / "a.tessera");
  for (const io::Path& path : {folder / "a.tessera", io::Path(TESSERA_FIXTURES) / "version-5.tessera"}) {
    const Layer labels = open_saved_work(path).layers.at(1);
    const LabelFrames& frames = *labels.label_frames();
    CHECK(std::ranges::equal(labels_in_all_frames(labels).image.bytes(), moving.bytes()));
    CHECK((frames.frames[1] == frames.frames[3] && frames.keys.size() == 1 && frames.keys.at(2) == frames.frames[2]));
    CHECK(frames.tracking == LabelFrames::Tracking::current);
    CHECK((labels.image.value({1, 0, 0}) == 3 && labels.statistics().sums.of(3).mean() == 30));
  }
}

TEST_CASE("calipers on lesions, verdicts and tightness are saved in format 6") {
  const TemporaryFolder folder;
  const Image scan = image_of(SampleType::uint8, {6, 2, 4}, [](Voxel at) { return at.x / 2; });
  const TrackedLesion lesion{2, "2.25.7", "Node", true, 1.5, 99};
  const Opened marks{{},
                     {},
                     {},
                     {{.kind = Measurement::Kind::diameters, .lesion = lesion}},
                     {},
                     {3, -1},
                     LesionRecord{11, 12, true, 13, 14, 15, {{"2.25.7", Fate::merged}}}};
  Workspace work{{{.name = "scan", .image = scan, .kind = marks, .id = 1}}, {}, {}, 1};
  Layer& candidates = work.layers.emplace_back(label_layer("candidates", {scan}, measured_on(work.layers[0])));
  candidates.id = 2;
  candidates.source = 1;
  candidates.as<Labelling>()->verdicts = {{1, 0}, {2, 5}};
  io::write_workspace(work, folder / "a.tessera");
  for (const io::Path& path : {folder / "a.tessera", io::Path(TESSERA_FIXTURES) / "version-6.tessera"}) {
    const std::vector<Layer> layers = open_saved_work(path).layers;
    const Opened& read = layers.at(0).marks();
    const LesionRecord record = read.lesions.value();
    CHECK((read.measurements == marks.measurements && read.tightness == marks.tightness));
    CHECK(std::array{record.key, record.labels, record.lesions, record.follows, record.earlier_lesions} ==
          std::array<std::uint64_t, 5>{11, 12, 13, 14, 15});
    CHECK((record.by_hand && record.fates.at("2.25.7") == Fate::merged));
    CHECK(layers.at(1).as<Labelling>()->verdicts == candidates.as<Labelling>()->verdicts);
  }
}

TEST_CASE("dates, a condition for clear pixels and labelled points are saved in format 7") {
  const TemporaryFolder folder;
  const Labels cover = landscape_cover({12, 8, 1});
  Workspace work{{{.name = "series", .image = cloudy_landscape({12, 8, 1}, 2).image, .id = 1}}, {}, {}, 1};
  work.layers[0].origin.file = FileSource{"series", {.clear = "cloud == 0"}};
  const Labels points = checked_sample(cover, cover, 3);
  Layer& sample = work.layers.emplace_back(label_layer("points", points, measured_on(work.layers[0])));
  sample.id = 2;
  sample.source = 1;
  io::write_workspace(work, folder / "a.tessera");
  for (const io::Path& path : {folder / "a.tessera", io::Path(TESSERA_FIXTURES) / "version-7.tessera"}) {
    const std::vector<Layer> layers = open_saved_work(path).layers;
    CHECK(layers.at(0).image.metadata().frame_dates == std::vector<Day>{19'737, 19'768});
    CHECK(layers.at(0).origin.file.value().options.clear == "cloud == 0");
    const AttributeTable& table = *layers.at(1).attributes();
    CHECK((table.only_fields && table.shapes == sample.attributes()->shapes));
    CHECK(sample_labels(table) == sample_labels(*sample.attributes()));
  }
}

TEST_CASE("a recording's own speed and probe, its picture in dB and a target are saved in format 8") {
  const TemporaryFolder folder;
  const OpenOptions probe{.variable = "RF3", .start_time = 1.5, .assumed_speed = 1480};
  Context context;
  Layer wire = opened_layer(io::open_data(TESSERA_FIXTURES "/must.mat", context, {.variable = "RF3"}), context);
  wire.id = 1;
  wire.origin.file = FileSource{"must.mat", probe};
  Opened& marks = *wire.as<Opened>();
  marks.recording.value().speed = 1480;
  marks.measurements.push_back({.kind = Measurement::Kind::target, .points = {Vec3{2, 12, 0}}});
  io::write_workspace({{wire}, {}, {}, 1}, folder / "a.tessera");
  for (const io::Path& path : {folder / "a.tessera", io::Path(TESSERA_FIXTURES) / "version-8.tessera"}) {
    const Layer read = open_saved_work(path).layers.at(0);
    CHECK((read.origin.file.value().options == probe && read.marks().measurements == marks.measurements));
    CHECK(read.marks().recording.value().speed == 1480);
    CHECK((read.image.metadata().unit == "dB" && read.image.metadata().f_number == 1.5));
  }
}

TEST_CASE("a backup comes back whole, and does not write an unchanged image again") {
  const TemporaryFolder folder;
  const io::Path backup = folder / "a.tessera";
  Workspace work = example();
  work.layers.push_back({.name = "stripes", .image = stripes(), .id = 7});
  io::write_backup(work, backup);
  check_whole(backup);

  const auto arrays = [&] {
    std::map<io::Path, std::filesystem::file_time_type> times;
    for (const auto& file : std::filesystem::directory_iterator(folder / "a.tessera.arrays"))
      times[file.path()] = file.last_write_time();
    return times;
  };

  const auto before = arrays();
  work.layers[0].name = "renamed";
  io::write_backup(work, backup);
  CHECK((before.size() == 1 && arrays() == before));
  io::remove_backup(backup);
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("saved work that is newer or damaged is refused with the reason") {
  const TemporaryFolder folder;
  write_text(folder / "new.tessera", std::string("TESSERA\0\0\0\0\0\77\0\0\0\0\0\0\0\0\0\0\0", 24));
  CHECK_THROWS_WITH(open_saved_work(folder / "new.tessera"), ContainsSubstring("newer Tessera"));
  io::write_workspace(example(), folder / "a.tessera");
  const std::string whole = read_text(folder / "a.tessera");
  Random random(5);
  for (int i = 0; i < 40; ++i) {
    std::string bytes = whole;
    const int at = 10 + random.below(static_cast<int>(bytes.size()) - 20);
    i % 2 == 0 ? bytes.resize(at) : void(bytes[at] ^= 0x55);
    write_text(folder / "a.tessera", bytes);
    CHECK_THROWS_AS(open_saved_work(folder / "a.tessera"), Error);
  }
}

}  // namespace tessera::test
