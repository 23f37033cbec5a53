#include "io/jobs/text/flags.hpp"

#include <utility>

#include "core/base/text.hpp"

namespace tessera::io {

void add_words(JobBuilder& builder, const Argv& words, bool with_output) {
  const auto is_flag = [](const std::string& word) { return word.starts_with("--"); };
  for (auto word = words.begin(); word != words.end();) {
    const std::string& own = *word++;
    if (!is_flag(own)) {
      const bool is_output = !builder.lacks_inputs() && std::exchange(with_output, false);
      is_output ? builder.set_output(own) : builder.add_input(own);
      continue;
    }
    const std::size_t sign = own.find('=');
    const Flag& flag = builder.flag(own.substr(2, sign - 2));
    if (sign != std::string::npos || flag.is_switch()) {
      builder.add(flag.name, sign == std::string::npos ? "yes" : own.substr(sign + 1));
      continue;
    }
    if (word == words.end()) throw UsageError(text("{} needs a value", own));
    builder.add(flag.name, *word++);
    const bool takes_more = flag.is_greedy() && !builder.lacks_inputs() && !with_output;
    while (takes_more && word != words.end() && !is_flag(*word)) builder.add(flag.name, *word++);
  }
  if (with_output && !builder.lacks_inputs()) throw UsageError("output is required");
}

Job parse_job(const Task& task, const Argv& words) {
  JobBuilder builder(task);
  add_words(builder, words, task.is_conversion());
  return builder.finish();
}

}  // namespace tessera::io
