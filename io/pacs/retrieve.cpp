#include <map>
#include <set>

#include "core/base/text.hpp"
#include "io/file/destination.hpp"
#include "io/pacs/association.hpp"
#include "io/pacs/listener.hpp"
#include "io/pacs/pacs.hpp"

namespace tessera::pacs {
namespace {

/// All that can be opened, the lossless ones first, so that no server need change an image to send it.
const std::vector<std::string> readable_syntaxes{
    UID_LittleEndianExplicitTransferSyntax, UID_LittleEndianImplicitTransferSyntax,
    UID_BigEndianExplicitTransferSyntax,    UID_JPEGProcess14SV1TransferSyntax,
    UID_JPEGProcess14TransferSyntax,        UID_JPEGLSLosslessTransferSyntax,
    UID_JPEG2000LosslessOnlyTransferSyntax, UID_HighThroughputJPEG2000ImageCompressionLosslessOnlyTransferSyntax,
    UID_RLELosslessTransferSyntax,          UID_DeflatedExplicitVRLittleEndianTransferSyntax,
    UID_JPEGProcess1TransferSyntax,         UID_JPEGProcess2_4TransferSyntax,
    UID_JPEGLSLossyTransferSyntax,          UID_JPEG2000TransferSyntax};

/// What the server says that a series holds. Not every server tells.
struct Inventory {
  std::set<std::string> instances, classes;
};

Inventory inventory_of(const Server& server, const Series& series, Context& context) {
  Association association(server, {{UID_FINDStudyRootQueryRetrieveInformationModel}}, context);
  DcmDataset query = query_of("IMAGE", {{DCM_StudyInstanceUID, series.study_uid},
                                        {DCM_SeriesInstanceUID, series.uid},
                                        {DCM_SOPInstanceUID, ""},
                                        {DCM_SOPClassUID, ""}});
  Inventory inventory;
  association.find(query, [&](io::Tags match) {
    if (match.has(DCM_SOPInstanceUID)) inventory.instances.insert(match.text(DCM_SOPInstanceUID));
    if (match.has(DCM_SOPClassUID)) inventory.classes.insert(match.text(DCM_SOPClassUID));
  });
  return inventory;
}

/// Those that the server has named. If it names none, all that there are, with those that suit the modality first.
std::vector<std::string> classes_in(const Inventory& inventory, const Series& series) {
  if (!inventory.classes.empty()) return {inventory.classes.begin(), inventory.classes.end()};
  std::vector<std::string> all(dcmAllStorageSOPClassUIDs,
                               dcmAllStorageSOPClassUIDs + numberOfDcmAllStorageSOPClassUIDs);
  // DCMTK has abbreviations of its own for some.
  static const std::map<std::string, std::string> abbreviations{
      {"PT", "PI"}, {"SEG", "SG"}, {"RTSTRUCT", "RS"}, {"RTDOSE", "RD"}, {"RTPLAN", "RP"}, {"MG", "DX"}, {"OT", "SC"}};
  const std::string start =
      abbreviations.contains(series.modality) ? abbreviations.at(series.modality) : series.modality;
  std::ranges::stable_partition(all, [&](const std::string& class_uid) {
    return std::string_view(dcmSOPClassUIDToModality(class_uid.c_str(), "")).starts_with(start);
  });
  return all;
}

/// A server accepts one syntax from each proposal and need not convert to it, so each syntax gets its own. Only 128 fit
/// in an association, which leaves room for this many classes.
constexpr std::size_t classes_at_once = 9;

std::vector<Proposal> proposals_for_get(std::span<const std::string> classes,
                                        const std::vector<std::string>& syntaxes) {
  std::vector<Proposal> proposals{{UID_GETStudyRootQueryRetrieveInformationModel}};
  for (const std::string& class_uid : classes) {
    for (const std::string& syntax : syntaxes) proposals.push_back({class_uid, {syntax}, true});
  }
  return proposals;
}

/// Writes the objects of one series as they arrive, under names of its own, and turns any others away.
class Arrivals {
 public:
  Arrivals(const Series& series, io::Path folder, std::function<void(std::size_t)> counted)
      : series_(series), folder_(std::move(folder)), counted_(std::move(counted)) {}

  Uint16 store(DcmDataset& object) {
    const io::Tags tags(&object);
    if (tags.text(DCM_SeriesInstanceUID) != series_.uid) return STATUS_STORE_Error_CannotUnderstand;
    const std::string uid = tags.text(DCM_SOPInstanceUID);
    if (instances_.contains(uid)) return STATUS_Success;
    const io::Path file = folder_ / text("{:05}.dcm", instances_.size() + 1);
    if (const OFCondition saved = DcmFileFormat(&object).saveFile(file.c_str(), object.getOriginalXfer());
        saved.bad()) {
      fault_ = saved.text();
      return STATUS_STORE_Refused_OutOfResources;
    }
    instances_.insert(uid);
    counted_(instances_.size());
    return STATUS_Success;
  }

  const std::set<std::string>& instances() const { return instances_; }
  /// Why a file could not be written, if one could not.
  const std::string& fault() const { return fault_; }

 private:
  const Series& series_;
  io::Path folder_;
  std::function<void(std::size_t)> counted_;
  std::set<std::string> instances_;
  std::string fault_;
};

Tally fetch(const Server& server, const Series& series, const Inventory& inventory, Arrivals& arrivals,
            Context& context) {
  DcmDataset query =
      query_of("SERIES", {{DCM_StudyInstanceUID, series.study_uid}, {DCM_SeriesInstanceUID, series.uid}});
  const auto store = [&](DcmDataset& object) { return arrivals.store(object); };
  const std::vector<std::string> classes = classes_in(inventory, series);
  if (server.move) {
    std::vector<Proposal> kinds;
    for (const std::string& class_uid : classes) kinds.push_back({class_uid, readable_syntaxes, true});
    Association association(server, {{UID_MOVEStudyRootQueryRetrieveInformationModel}}, context);
    const Listener listener(server, kinds, association, store);
    return association.move(query);
  }
  Tally tally;
  const auto is_finished_with = [&](const std::vector<Proposal>& proposals) {
    tally = Association(server, proposals, context).get(query, store);
    const int held = std::max(tally.completed + tally.failed, static_cast<int>(inventory.instances.size()));
    if (held > 0 && std::ssize(arrivals.instances()) >= held) tally = {STATUS_Success, held, 0};
    return tally.status == STATUS_Success || !arrivals.fault().empty();
  };
  // What the server could not send for want of a proposal is asked for again, with the next classes.
  const auto classes_from = [&](std::size_t first) {
    return std::span(classes).subspan(first, std::min(classes.size() - first, classes_at_once));
  };
  for (std::size_t first = 0; first < classes.size(); first += classes_at_once) {
    if (is_finished_with(proposals_for_get(classes_from(first), readable_syntaxes))) return tally;
  }
  // Some servers use only the first syntax that they accept for a class, although they cannot convert to it.
  for (const std::string& syntax : readable_syntaxes) {
    if (!arrivals.instances().empty() || !DcmXfer(syntax.c_str()).isLosslessCompressed()) continue;
    if (is_finished_with(proposals_for_get(classes_from(0), {syntax}))) break;
  }
  return tally;
}

std::string title_of(const Series& series) {
  return series.description.empty() ? text("{} series {}", series.modality, series.number) : series.description;
}

/// `share` is the part of the whole job that this series takes.
void retrieve_series(const Server& server, const Series& series, const io::Path& folder, Interval share,
                     Context& context) {
  context.report("Asking for " + title_of(series), share.low);
  const Inventory inventory = inventory_of(server, series, context);
  const std::size_t listed = std::max<std::size_t>(inventory.instances.size(), std::max(0, series.instances));
  Arrivals arrivals(series, folder, [&](std::size_t count) {
    const double done = static_cast<double>(count) / static_cast<double>(std::max(count, listed));
    const std::string stage = text("Retrieving {}: {} of {}", title_of(series), count, std::max(count, listed));
    if (context.on_progress) context.on_progress({stage, std::lerp(share.low, share.high, done), {}});
  });
  const Tally tally = fetch(server, series, inventory, arrivals, context);
  if (!arrivals.fault().empty()) throw Error("an image could not be written: " + arrivals.fault());
  const std::size_t arrived = arrivals.instances().size();
  const std::size_t expected = std::max<std::size_t>(listed, tally.completed + tally.failed);
  const bool succeeded = tally.status == STATUS_Success || (tally.status == 0xB000 && tally.failed == 0);
  if (succeeded && arrived >= std::max<std::size_t>(1, expected) &&
      std::ranges::includes(arrivals.instances(), inventory.instances))
    return;
  std::string cause = text("{} is incomplete: {} of its {} images arrived", title_of(series), arrived, expected);
  if (!succeeded) cause += " (" + status_text(tally.status) + ")";
  if (server.move && arrived == 0)
    cause +=
        text(". For C-MOVE the server must know this computer as {} on port {}", server.own_title, server.own_port);
  throw io::FileError(server.label(), cause + ". Nothing was kept");
}

}  // namespace

std::vector<io::Path> retrieve(const Server& server, const std::vector<Series>& series, const io::Path& folder,
                               Context& context) {
  std::vector<io::Path> folders;
  io::write_folder(folder, [&](const io::Path& staged) {
    const auto count = static_cast<double>(series.size());
    for (double done = 0; const Series& one : series) {
      std::string name = text("{:02}_{}", folders.size() + 1, one.modality);
      std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
      std::filesystem::create_directory(staged / name);
      retrieve_series(server, one, staged / name, {done / count, (done + 1) / count}, context);
      folders.push_back(folder / name);
      ++done;
    }
  });
  return folders;
}

}  // namespace tessera::pacs
