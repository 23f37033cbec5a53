// What holds for every flag of every task.
#include "io/jobs/text/flags.hpp"
#include "tests/app/task_commands.hpp"

namespace tessera::test {
namespace {

/// A task's command in which any input or parameter can be given a file of its own.
class AnyCommand {
 public:
  explicit AnyCommand(const Task& task) : task_(task) {
    Image image = task.name == "brain" ? head_phantom(4).image : tissue_blocks({48, 40, 1}, 1);
    if (task.follows_lesions) image = tissue_blocks({24, 20, 8}, 1);
    if (task.inputs[0].all_frames && task.name != "calculate" && task.name != "prompt")
      image = tissue_blocks({48, 40, 3}, 1).slices_as_frames();
    const auto label = [&](Voxel at) { return 2 * at.x < image.size().x ? 1 : 2; };
    io::save({"", image}, {}, folder_ / "image.nii");
    io::save({"", image_on(image, SampleType::uint8, label)}, {}, folder_ / "labels.nii");
    TinyNetwork::of_levels({1, 1, -1, -1}, {0, 1}).write(folder_ / "net.onnx");
    for (const Input& input : task.inputs) kinds[input.name] = input.kinds[0];
    for (const Parameter& parameter : task.parameters) {
      if (parameter.takes_data()) kinds[parameter.name] = parameter.is_mask ? Kind::labels : parameter.kind;
    }
    std::erase_if(kinds, [](const auto& one) { return one.second != Kind::image && one.second != Kind::labels; });
  }

  /// A file for this input whose sform and qform disagree.
  io::Path with_planted_fault(const std::string& input) const {
    std::string bytes = read_text(file_for(input));
    constexpr std::size_t qoffset_x = 268;
    constexpr float elsewhere = 500;
    std::memcpy(&bytes[qoffset_x], &elsewhere, sizeof elsewhere);
    write_text(folder_ / "planted.nii", bytes);
    return folder_ / "planted.nii";
  }

  io::Path file_for(const std::string& input) const {
    if (!kinds.contains(input)) return TESSERA_FIXTURES "/synthetic-aperture.uff";
    return folder_ / (kinds.at(input) == Kind::image ? "image.nii" : "labels.nii");
  }

  std::vector<std::string> words(std::map<std::string, std::string> given) const {
    static const std::map<std::string, std::map<std::string, std::string>> needed{
        {"grow", {{"seed", "5,5,0"}}},
        {"strokes", {{"strokes", ""}}},
        {"calculate", {{"expression", "a"}}},
        {"classify", {{"train", ""}}},
        {"filter", {{"spacing", "3"}}},
        {"track", {{"labels", ""}}},
        {"accuracy", {{"reference", ""}}},
        {"tidy", {{"min-size", "1"}}},
        {"soundspeed", {{"speeds", "1460:1500:20"}}}};
    if (needed.contains(task_.name)) given.insert(needed.at(task_.name).begin(), needed.at(task_.name).end());
    if (task_.name == "predict") given["model"] = folder_ / "net.onnx";
    if (task_.name == "prompt") given.insert({"prompts", ""});
    if (task_.follows_lesions) given.insert({{"labels", ""}, {"second-labels", ""}});
    if (given.contains("atlas") || given.contains("atlas-labels")) given.insert({{"atlas", ""}, {"atlas-labels", ""}});
    std::vector<std::string> all{task_.name};
    for (const Input& input : task_.inputs) {
      const auto own = given.extract(input.name);
      all.push_back(own ? io::Path(own.mapped()) : file_for(input.name));
    }
    for (const auto& [flag, value] : given)
      all.insert(all.end(), {"--" + flag, value.empty() ? file_for(flag).string() : value});
    all.insert(all.end(), {"-o", out()});
    return all;
  }

  io::Path out() const { return folder_ / "out"; }

  std::map<std::string, Kind> kinds;  ///< Of all that takes an image or labels.

 private:
  const Task& task_;
  TemporaryFolder folder_;
};

}  // namespace

TEST_CASE("a warning about any file of any task reaches the terminal and the report") {
  const Task& task = catalogue().tasks[GENERATE(range(std::size_t{0}, catalogue().tasks.size()))];
  const AnyCommand command(task);
  for (const auto& entry : command.kinds) {
    const auto ending = cli(command.words({{entry.first, command.with_planted_fault(entry.first)}}));
    CAPTURE(task.name, entry.first);
    CHECK_THAT(ending.err, ContainsSubstring("sform and qform disagree"));
    REQUIRE(ending.status == 0);
    CHECK_THAT(read_json(command.out() / "report.json")["warnings"].dump(), ContainsSubstring("sform and qform"));
  }
}

TEST_CASE("a flag that chooses what a file does not hold, or is for a file that is not given, is an error") {
  const std::map<std::string, std::string> choices{
      {"series", "9.9"}, {"image", "7"},        {"layer", "none"},     {"frame", "7"},        {"bands", "none"},
      {"units", "suv"},  {"names", "none.csv"}, {"stack", "none.nii"}, {"clear", "none == 0"}};
  for (const Task& task : catalogue().tasks) {
    const AnyCommand command(task);
    for (const auto& entry : command.kinds) {
      const std::string& input = entry.first;
      const std::string prefix = flag_prefix(task, input);
      for (const auto& [flag, value] : choices) {
        const auto ending = cli(command.words({{input, command.file_for(input)}, {prefix + flag, value}}));
        CAPTURE(task.name, input, flag, ending.err);
        CHECK((ending.status == 1 || ending.status == 2));
      }
      if (input == "mask")
        CHECK_THAT(cli(command.words({{"mask-frame", "0"}})).err, ContainsSubstring("--mask-frame has no effect"));
    }
  }
}

TEST_CASE("every switch and choice of every task ends on the GPU as it does on the CPU") {
  require_gpu();
  for (const Task& task : catalogue().tasks) {
    const AnyCommand command(task);
    for (const Parameter& parameter : task.parameters) {
      if (parameter.type != ParameterType::flag && parameter.type != ParameterType::choice) continue;
      // Some switches of a segmentation are about its reference.
      std::map<std::string, std::string> given;
      if (task.name == "multires") given["reference"] = "";
      for (const std::string& choice : parameter.choices.empty() ? io::Argv{""} : parameter.choices) {
        const std::string flag = "--" + parameter.name + (choice.empty() ? "" : "=" + choice);
        const auto on_gpu = cli(command.words(given), {flag, "--device", "gpu"});
        CAPTURE(task.name, flag, on_gpu.err);
        CHECK(on_gpu.status == cli(command.words(given), {flag, "--device", "cpu"}).status);
        CHECK_THAT(on_gpu.err, !ContainsSubstring("The CPU ran instead"));
      }
    }
  }
}

TEST_CASE("a parameter that only qualifies another is an error without that") {
  const auto [task, flag, value] = GENERATE(table<std::string, std::string, std::string>(
      {{"classify", "reference-field", "class"}, {"multires", "reference-size", "7"}, {"tidy", "other-label", "2"}}));
  const AnyCommand command(task_named(task));
  CHECK_THAT(cli(command.words({{flag, value}})).err, ContainsSubstring(flag + " has no effect without"));
}

}  // namespace tessera::test
