// The one way from what users type, in any front, to a Job.
#pragma once

#include <set>

#include "core/task/job.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// One of a command's flags: a parameter, the choice of its files, or an option that chooses an image in the file of a
/// port.
struct Flag {
  std::string name;  ///< Without the dashes.
  std::string port;  ///< The parameter's name, or the port that the option is for.
  const Parameter* parameter = nullptr;
  const OpenOption* option = nullptr;

  bool has_type(ParameterType type) const { return parameter && parameter->type == type; }
  /// It needs no value.
  bool is_switch() const { return option ? option->is_switch() : has_type(ParameterType::flag); }
  bool chooses_files() const { return parameter == &FileChoice::parameter(); }
  bool repeats() const;
  /// It may be followed by several values, as ANTs lists its transforms.
  bool is_greedy() const { return has_type(ParameterType::several) && parameter->kind == Kind::transform; }
};

std::vector<Flag> flags_of(const Task& task);

/// Collects the inputs and flags of one command. Every call throws UsageError for what does not suit the task.
class JobBuilder {
 public:
  /// What the words for data, and for the files that options name, stand for. Unless given, they are paths.
  struct Places {
    std::function<Source(const std::string&)> source = [](const std::string& word) {
      return Source::of(FileSource{word});
    };
    std::function<Path(const std::string&)> file = [](const std::string& word) { return word; };
  };

  /// The task must outlive the job.
  explicit JobBuilder(const Task& task) : JobBuilder(task, Places()) {}
  JobBuilder(const Task& task, Places places);

  /// Null if the task has no such flag.
  const Flag* find(const std::string& name) const;
  const Flag& flag(const std::string& name) const;
  bool lacks_inputs() const { return inputs_ < job_.task->inputs.size(); }

  /// The next of the task's inputs, and after those any further ones.
  void add_input(Source source);
  void add_input(const std::string& word) { add_input(places_.source(word)); }
  /// For a conversion: the file to write.
  void set_output(Path output) { job_.output = std::move(output); }

  /// Gives a flag a value, or one more if it repeats. A switch takes yes or no.
  void add(const std::string& name, const std::string& spelling);
  void add(const std::string& name, const std::vector<double>& numbers);
  void add(const std::string& name, Source source);
  /// The same, and whatever the flag is given later is ignored.
  void overrule(const std::string& name, const std::string& spelling);

  /// Checks the whole: an input that is missing, a value out of range, or a flag that would have no effect.
  Job finish() const;

 private:
  /// Returns whether the value counts.
  bool admit(const Flag& given);
  void set(const Flag& given, Value value);
  void refuse_idle_options(const Job& job) const;

  Places places_;
  std::vector<Flag> flags_;
  Job job_;
  std::size_t inputs_ = 0;
  std::vector<Source> further_;
  std::map<std::string, OpenOptions> options_;  ///< By port.
  std::set<std::string> given_, overruled_;
};

}  // namespace tessera::io
