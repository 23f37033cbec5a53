#include "io/pacs/tls_policy.hpp"

#include <mutex>
#include <set>

#include "core/base/text.hpp"
#include "io/file/destination.hpp"

namespace tessera::pacs {
namespace {

/// An empty file for each, so that programs which run side by side cannot undo one another's notes.
io::Path note_about(const Server& server) {
  return settings_folder() / "tls-servers" / text("{}_{}", in_lower_case(server.host), server.port);
}

struct NotesOfThisRun {
  std::mutex mutex;
  std::set<io::Path> notes;
};

NotesOfThisRun& notes_of_this_run() {
  static NotesOfThisRun only;
  return only;
}

}  // namespace

bool uses_tls(const Server& server) {
  if (server.tls != Tls::automatic) return server.tls == Tls::required;
  return !server.trusted.empty() || !server.certificate.empty() || has_answered_with_tls(server);
}

bool has_answered_with_tls(const Server& server) {
  const std::scoped_lock lock(notes_of_this_run().mutex);
  std::error_code unreadable;
  return notes_of_this_run().notes.contains(note_about(server)) ||
         std::filesystem::exists(note_about(server), unreadable);
}

void note_answer_with_tls(const Server& server) {
  if (has_answered_with_tls(server)) return;
  const io::Path note = note_about(server);
  try {
    std::filesystem::create_directories(note.parent_path());
    io::write_file(note, {});
  } catch (const std::exception&) {
    const std::scoped_lock lock(notes_of_this_run().mutex);
    notes_of_this_run().notes.insert(note);
  }
}

}  // namespace tessera::pacs
