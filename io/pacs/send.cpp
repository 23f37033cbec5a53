#include <set>

#include "core/base/text.hpp"
#include "io/file/record.hpp"
#include "io/formats/dicom/decompress.hpp"
#include "io/pacs/association.hpp"
#include "io/pacs/pacs.hpp"

namespace tessera::pacs {
namespace {

std::vector<Sent> files_among(const std::vector<io::Path>& paths) {
  namespace fs = std::filesystem;
  std::vector<Sent> files;
  for (const io::Path& path : paths) {
    if (!fs::exists(path)) throw io::FileError(path, "there is no such file or folder");
    if (!fs::is_directory(path)) {
      files.push_back({path});
      continue;
    }
    std::set<io::Path> inside;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
      const bool is_index = io::has_extension(entry.path(), "dicomdir") || io::is_hidden_record(entry.path());
      if (entry.is_regular_file() && !is_index) inside.insert(entry.path());
    }
    if (inside.empty()) throw io::FileError(path, "the folder is empty");
    for (const io::Path& file : inside) files.push_back({file});
  }
  return files;
}

/// Each file's own syntax, and for each kind the plain ones too. A file that cannot be sent gets its status.
std::vector<Proposal> proposals_for(std::vector<Sent>& files, Context& context) {
  std::set<std::pair<std::string, std::vector<std::string>>> kinds;
  for (Sent& one : files) {
    context.report("Reading the files", 0);
    io::Dataset file(one.file);
    const std::string class_uid = file.tags().text(DCM_SOPClassUID);
    if (!file.failure().empty() || class_uid.empty() || !file.tags().has(DCM_SOPInstanceUID)) {
      one.status = "not sent: it is not DICOM, or is damaged";
      continue;
    }
    kinds.insert({class_uid, {DcmXfer(file.raw().getOriginalXfer()).getXferID()}});
    kinds.emplace(class_uid, Proposal().syntaxes);
  }
  if (kinds.size() > 128) throw Error("these are too many kinds of file to send at once");
  std::vector<Proposal> proposals;
  for (const auto& [class_uid, syntaxes] : kinds) proposals.push_back({class_uid, syntaxes});
  return proposals;
}

void send_file(Association& association, Sent& one) {
  io::Dataset file(one.file);
  one.offered = true;
  std::optional<Uint16> status = association.store(file.raw());
  // A server need take no compressed syntax (PS3.5 10.1).
  if (!status && io::decompress_lossless(file)) status = association.store(file.raw());
  one.stored = status && (*status == STATUS_Success || DICOM_WARNING_STATUS(*status));
  if (!status) {
    one.status = text("refused: the server does not take {} as {}",
                      dcmFindNameOfUID(file.tags().text(DCM_SOPClassUID).c_str(), "this kind of object"),
                      DcmXfer(file.raw().getOriginalXfer()).getXferName());
  } else if (*status == STATUS_Success) {
    one.status = "stored";
  } else {
    one.status = (one.stored ? "stored, but " : "refused: ") + status_text(*status);
  }
}

}  // namespace

std::vector<Sent> send(const Server& server, const std::vector<io::Path>& paths, Context& context) {
  std::vector<Sent> files = files_among(paths);
  const std::vector<Proposal> proposals = proposals_for(files, context);
  if (proposals.empty()) return files;
  Association association(server, proposals, context);
  std::string broken;
  for (double done = 0; Sent& one : files) {
    context.report("Sending", done++ / static_cast<double>(files.size()));
    if (!one.status.empty()) continue;
    try {
      if (broken.empty()) send_file(association, one);
      if (!broken.empty()) one.status = "not sent: " + broken;
    } catch (const io::FileError& error) {
      broken = error.cause();
      one.status = "not confirmed: " + broken;
    }
  }
  return files;
}

}  // namespace tessera::pacs
