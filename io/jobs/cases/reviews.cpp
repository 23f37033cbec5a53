#include "io/jobs/cases/reviews.hpp"

#include <sys/file.h>

#include <nlohmann/json.hpp>

#include "io/file/descriptor.hpp"
#include "io/file/destination.hpp"
#include "io/file/json_file.hpp"
#include "io/file/placing.hpp"

namespace tessera::io {

Reviews read_reviews(const Path& file) {
  if (!std::filesystem::exists(file)) return {};
  return about_file(file, [&] {
    const auto all = json_in<nlohmann::json>(file);
    if (!all.is_object() || !all.contains("tessera_review") || !all.contains("cases"))
      throw Error("this is damaged, or holds no reviews of Tessera's; mend it or move it");
    if (all["tessera_review"] != 1) throw Error("it was written by a newer Tessera");
    Reviews reviews;
    for (const auto& [key, one] : all["cases"].items())
      reviews[key] = {one.value("verdict", ""), one.value("note", ""), one.value("corrected", false),
                      one.value("run", "")};
    return reviews;
  });
}

Reviews change_review(const Path& file, const std::string& key, const std::function<void(Review&)>& change) {
  // The hidden file of a batch, since a lock on the folder itself means that a command is writing results there.
  const Descriptor turn(folder_of(file) / ".lock", O_WRONLY | O_CREAT);
  if (turn) flock(turn.number(), LOCK_EX);
  Reviews reviews = read_reviews(file);
  change(reviews[key]);
  nlohmann::ordered_json all{{"tessera_review", 1}, {"cases", nlohmann::ordered_json::object()}};
  for (const auto& [name, one] : reviews)
    all["cases"][name] = {{"verdict", one.verdict}, {"note", one.note}, {"corrected", one.corrected}, {"run", one.run}};
  write_file(file, {all.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace), "\n"});
  return reviews;
}

}  // namespace tessera::io
