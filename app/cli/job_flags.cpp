#include "app/cli/job_flags.hpp"

#include "core/base/text.hpp"
#include "io/formats/format_table.hpp"

namespace tessera::cli {
namespace {

using Typed = std::vector<std::string>;

struct DefaultText {
  std::string operator()(int number) const { return text("{}", number); }
  std::string operator()(double number) const { return text("{:g}", number); }
  std::string operator()(const std::string& choice) const { return choice; }
  std::string operator()(const auto& /*other*/) const { return {}; }
};

std::string help_for(const Parameter& parameter) {
  const std::string usual = std::visit(DefaultText(), parameter.default_value);
  std::vector<std::string> facts{parameter.unit, allowed_text(parameter), usual.empty() ? "" : "default " + usual};
  std::erase(facts, "");
  return facts.empty() ? parameter.help : parameter.help + " (" + joined(facts, "; ") + ")";
}

/// CLI11 only finds the flag's values among the words, and hands each to `take` as it was typed.
CLI::Option* add_valued(CLI::App& command, const std::string& name, const std::string& help, bool repeats,
                        const std::function<void(const std::string&)>& take) {
  const auto take_all = [take](const Typed& values) {
    std::ranges::for_each(values, take);
    return true;
  };
  CLI::Option* option = command.add_option(name, take_all, help);
  return repeats ? option->expected(1, -1)->allow_extra_args(false) : option;
}

/// The help leaves out the options of further files.
void add_flag(CLI::App& command, const io::Flag& flag, const std::function<void(const std::string&)>& take) {
  constexpr std::array placeholders{"",
                                    "N",
                                    "X",
                                    "NAME",
                                    "LOW,HIGH",
                                    "I,J,K[,LABEL[,LOW,HIGH]]",
                                    "FILE",
                                    "X[,X...]",
                                    "X0,X1,Y0,Y1[,Z0,Z1]",
                                    "FILE",
                                    "TEXT",
                                    "I,J[,K[,LABEL]]",
                                    "X0,X1,Y0,Y1[,K]"};
  const std::string name = "--" + flag.name;
  if (flag.option) {
    CLI::Option* option = flag.is_switch() ? command.add_flag_callback(
                                                 name, [take] { take("yes"); }, flag.option->help)
                                           : add_valued(command, name, flag.option->help, flag.repeats(), take);
    const char* group = flag.option->of_recordings ? "Channel data in .mat, .npy or .npz" : "Input";
    option->type_name(flag.option->placeholder)->group(flag.name == flag.option->name ? group : "");
    return;
  }
  const Parameter& parameter = *flag.parameter;
  CLI::Option* option = flag.is_switch() ? command.add_flag_callback(
                                               name, [take] { take("yes"); }, parameter.help)
                                         : add_valued(command, name, help_for(parameter), flag.repeats(), take);
  if (flag.is_greedy()) option->allow_extra_args();
  // Points and boxes are numbered in the order in which they were typed.
  if (parameter.takes_prompts()) option->trigger_on_parse();
  option->type_name(parameter.tuple.empty() ? placeholders.at(static_cast<int>(parameter.type)) : parameter.tuple);
  option->group(parameter.advanced ? "Advanced" : "Parameters");
  if (flag.chooses_files()) option->type_name("NAME[,NAME...]")->group(command.get_help_ptr()->get_group());
}

}  // namespace

void add_opening_flags(CLI::App& command, OpenOptions& options) {
  for (const OpenOption& option : open_options()) {
    add_flag(command, {option.name, {}, nullptr, &option},
             [&option, &options](const std::string& value) { option.add(options, value); });
  }
}

void add_job_flags(CLI::App& command, const Task& task, const std::function<void(Job)>& run) {
  const auto builder = std::make_shared<io::JobBuilder>(task);
  const auto add_input = [builder](const std::string& word) { builder->add_input(word); };
  for (const Input& input : task.inputs)
    add_valued(command, input.name, "An image file, a folder or a zip", false, add_input)->required();
  if (task.is_conversion()) {
    const auto set_output = [builder](const std::string& word) { builder->set_output(word); };
    add_valued(command, "output", "A name that ends in " + io::writable_text(), false, set_output)->required();
  }
  if (!task.further_inputs.empty()) add_valued(command, "further", "More of them", true, add_input)->allow_extra_args();
  std::vector<std::string> examples;
  for (const io::Flag& flag : io::flags_of(task)) {
    add_flag(command, flag, [builder, name = flag.name](const std::string& value) { builder->add(name, value); });
    if (flag.name.ends_with("-series")) examples.push_back(text("--{} UID", flag.name));
  }
  if (!examples.empty())
    command.footer("Every further file takes the Input flags after its own name: " + listed(examples) + " and so on.");
  command.callback([builder, run] { run(builder->finish()); });
}

}  // namespace tessera::cli
