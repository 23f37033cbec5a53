// What holds for a job whichever front has built it.
#include "core/base/text.hpp"
#include "core/task/command_line.hpp"
#include "io/jobs/conversions/conversions.hpp"
#include "io/jobs/load/load.hpp"
#include "io/jobs/runner.hpp"
#include "io/jobs/text/flags.hpp"
#include "tests/app/task_commands.hpp"

namespace tessera::test {
namespace {

/// Any value that a parameter allows, with all the digits of a double.
Value some_value(const Parameter& parameter, Random& random) {
  const auto number = [&] {
    const double least = std::max(parameter.minimum, -1e6);
    return random.between(least, std::min(parameter.maximum, least + 100)) / 3 * 3;
  };
  const auto span = [&] { return Interval{-number() / 7, 1e3 + number()}; };
  switch (parameter.type) {
    case ParameterType::flag:
      return true;
    case ParameterType::integer:
      return static_cast<int>(std::ceil(number()));
    case ParameterType::number:
      return number();
    case ParameterType::choice:
      return parameter.choices.at(random.below(static_cast<int>(parameter.choices.size())));
    case ParameterType::intensities:
      return span();
    case ParameterType::seeds:
      return std::vector<Seed>{{random.voxel_in({9, 9, 9}), {}, {}}, {random.voxel_in({9, 9, 9}), 3, span()}};
    case ParameterType::points:
      return std::vector<Prompt>{{.low = {number(), 2, 3}, .label = 2},
                                 {.low = {4, 5, 3}, .label = 2, .excludes = true}};
    case ParameterType::boxes:
      return std::vector<Prompt>{{.low = {-number(), 2, 3}, .high = Vec3{7.5, 8, 4}, .label = 5}};
    case ParameterType::numbers:
      if (parameter.tuple.empty()) return std::vector{number(), number()};
      return std::vector<double>(std::size_t{2} * parameter.tuple_size(), number());
    case ParameterType::rectangle:
      return Rectangle{span(), span(), span()};
    default:
      return std::string("--a = 'b', \"c\"");
  }
}

}  // namespace

TEST_CASE("every argument of every command comes back exactly from its flags") {
  Random random(1);
  std::vector<Task> commands = catalogue().tasks;
  commands.insert(commands.end(), {io::convert_command(), io::apply_command()});
  for (Task& task : commands) {
    for (Parameter& parameter : task.parameters) {
      if (parameter.takes_data()) continue;
      CAPTURE(task.name, parameter.name);
      parameter.needs.clear();
      const Value value = some_value(parameter, random);
      io::Argv words(task.inputs.size() + (task.is_conversion() ? 1 : 0), "file");
      std::ranges::move(flag_words({{parameter.name, value}}), std::back_inserter(words));
      const Value parsed = io::parse_job(task, words).arguments.values().at(parameter.name);
      CHECK((parsed.index() == value.index() && spellings_of(parsed) == spellings_of(value)));
      if (const auto* list = std::get_if<std::vector<double>>(&value))
        CHECK(std::get<std::vector<double>>(parsed) == *list);
    }
  }
}

TEST_CASE("the options for opening a file come back exactly from their flags") {
  const OpenOptions options{.series = "1.2.3",
                            .image = 2,
                            .frame = 0,
                            .bands = {"red", "4-6"},
                            .stack = {"a b.tif", "c,d.tif"},
                            .no_data = -3.4028234663852886e38,
                            .names = "n.csv",
                            .units = "suv",
                            .layer = "My labels",
                            .time_axis = true,
                            .clear = "cloud == 0",
                            .variable = "data.rf",
                            .pitch = 0.3048,
                            .probe_radius = 60,
                            .sampling_rate = 20.832,
                            .frequency = 5.208,
                            .angles = {-1.5, 0, 0.1},
                            .start_time = -4.125,
                            .time_zero = "first-element",
                            .assumed_speed = 6300};
  for (const OpenOption& option : open_options()) CHECK_FALSE(option.spellings(options).empty());
  CHECK(parse_open_options(flags_for(options)) == options);
  CHECK_THROWS_WITH(parse_open_options(io::Argv{"--nodata", "2,5"}), ContainsSubstring("decimal point"));
}

TEST_CASE("words that suit no command are refused by name") {
  const auto [words, cause] = GENERATE(table<io::Argv, std::string>({{io::Argv(), "input is required"},
                                                                     {{"a", "b"}, "no further input"},
                                                                     {{"a", "--region", "3"}, "no flag --region"},
                                                                     {{"a", "--regions"}, "needs a value"},
                                                                     {{"a", "--sigma=1", "--sigma", "2"}, "twice"},
                                                                     {{"a", "--lines=perhaps"}, "yes or no"},
                                                                     {{"a", "--mask-frame", "1"}, "no --mask"}}));
  CHECK_THROWS_WITH(io::parse_job(task_named("watershed"), words), ContainsSubstring(cause));
}

TEST_CASE("a synonym is read as its choice") {
  const Job job = io::parse_job(task_named("register"), {"a", "b", "--ways", "symmetric"});
  CHECK(job.arguments.get<std::string>("ways") == "both");
}

TEST_CASE("several transforms after one flag keep their order") {
  const Job job = io::parse_job(io::apply_command(), {"in", "out", "--transform", "a", "b", "--transform", "c"});
  std::string names;
  for (const Source& source : job.sources.at("transform")) names += source.name;
  CHECK(names == "abc");
}

TEST_CASE("no task takes less memory than it declares, so no recipe is refused that would fit") {
  for (const auto& [name, line] : task_commands) {
    CAPTURE(name, line);
    const TemporaryFolder folder;
    const Task& task = task_named(name);
    Context context;
    const Request request =
        io::load_request(io::parse_job(task, command_with_inputs(line, folder.path())), {}, context);
    context.resources.host = std::make_shared<HostMemory>();
    const io::FinishedJob finished = io::Runner({}).run(job_for(task, request, {DeviceChoice::cpu}), context);
    const Meter::Reading used = context.resources.host->meter.read();
    const auto voxels = static_cast<double>(request.inputs[0].image().size().count());
    CHECK(static_cast<double>(used.peak) / voxels >= task.footprint.on_cpu);
    CHECK(static_cast<double>(used.in_use) / voxels >= task.footprint.results);
  }
}

TEST_CASE("whatever a format writes with its voxels is known for that format and read back") {
  const TemporaryFolder folder;
  const Image labels = as_labels(random_patches({20, 16, 1}, 4, 3, 1));
  int written = 0;
  for (const io::Format& format : io::formats()) {
    for (const io::Writer& writer : format.writers) {
      if (writer.labels_only || writer.one_frame) continue;
      for (const std::string& extension : writer.extensions) {
        const io::Path path = folder / text("Case {}{}", ++written, extension);
        CAPTURE(path);
        io::save({"", Labels{labels}}, {}, path);
        CHECK((&io::writer_for(path) == &writer && io::extension_of(path) == extension));
        CHECK((io::format_named_like(path) == &format && format.recognises(path, {})));
        CHECK(largest_difference(as_labels(open(path, {.as_labels = true})), labels) == 0);
      }
    }
  }
  CHECK(written >= 9);
}

}  // namespace tessera::test
