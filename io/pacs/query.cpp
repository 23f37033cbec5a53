#include <set>

#include "core/base/text.hpp"
#include "io/formats/dicom/describe.hpp"
#include "io/pacs/association.hpp"
#include "io/pacs/pacs.hpp"

namespace tessera::pacs {
namespace {

constexpr std::size_t most_studies = 1000;

/// One end of a range as DICOM writes it.
std::string dicom_date(std::string date) {
  std::erase(date, '-');
  const bool digits = date.size() == 8 && date.find_first_not_of("0123456789") == std::string::npos;
  if (!date.empty() && !(digits && io::moment_of(date + "00")))
    throw UsageError("a date is written as 2024-03-01, and a range as 2024-03-01..2024-03-31");
  return date;
}

std::string dicom_dates(const std::string& dates) {
  const std::size_t dots = dates.find("..");
  if (dots == std::string::npos) return dicom_date(dates);
  return dicom_date(dates.substr(0, dots)) + "-" + dicom_date(dates.substr(dots + 2));
}

/// People type "Doe John" for Doe^John.
std::string name_pattern(std::string name) {
  if (name.empty() || name.find_first_of("*?") != std::string::npos) return name;
  std::ranges::replace_if(name, [](char letter) { return letter == ' ' || letter == ','; }, '*');
  return "*" + name + "*";
}

std::string in_capitals(std::string words) {
  std::ranges::transform(words, words.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return words;
}

Study study_in(io::Tags match) {
  Subject subject;
  io::describe_subject(match, subject);
  std::string modalities = match.text(DCM_ModalitiesInStudy);
  std::ranges::replace(modalities, '\\', ' ');
  return {match.text(DCM_StudyInstanceUID), subject.patient_name,
          match.utf8(DCM_PatientID),        subject.date,
          match.utf8(DCM_StudyDescription), modalities};
}

void find_all(Association& association, DcmDataset query, const std::function<void(io::Tags)>& take) {
  if (const Uint16 status = association.find(query, take); status != STATUS_Success)
    throw association.failure("the search was not completed: " + status_text(status));
}

std::vector<Series> series_on(Association& association, const std::string& study_uid, const std::string& series_uid) {
  std::vector<Series> all;
  const DcmDataset query = query_of("SERIES", {{DCM_StudyInstanceUID, study_uid},
                                               {DCM_SeriesInstanceUID, series_uid},
                                               {DCM_Modality, ""},
                                               {DCM_SeriesDescription, ""},
                                               {DCM_SeriesNumber, ""},
                                               {DCM_NumberOfSeriesRelatedInstances, ""}});
  find_all(association, query, [&](io::Tags match) {
    all.push_back({study_uid.empty() ? match.text(DCM_StudyInstanceUID) : study_uid, match.text(DCM_SeriesInstanceUID),
                   match.text(DCM_Modality), match.utf8(DCM_SeriesDescription), match.integer(DCM_SeriesNumber),
                   match.integer(DCM_NumberOfSeriesRelatedInstances)});
  });
  std::ranges::stable_sort(all, {}, &Series::number);
  return all;
}

/// A server need not know the modalities of a study, nor match by them (PS3.4 C.6.2.1.2). It must for a series.
bool has_modality(Association& association, Study& study, const std::string& modality) {
  if (study.modalities.empty()) {
    std::set<std::string> found;
    for (const Series& series : series_on(association, study.uid, {})) found.insert(series.modality);
    for (const std::string& one : found) study.modalities += (study.modalities.empty() ? "" : " ") + one;
  }
  // Patterns and lists are left to the server.
  if (modality.find_first_of("*?\\") != std::string::npos) return true;
  return text(" {} ", study.modalities).find(text(" {} ", modality)) != std::string::npos;
}

}  // namespace

bool echo(const Server& server, Context& context) {
  Association association(server, {{UID_VerificationSOPClass}}, context);
  association.echo();
  return association.encrypted();
}

std::vector<Study> find_studies(const Server& server, const Search& search, Context& context) {
  const std::string dates = dicom_dates(search.date);
  Association association(server, {{UID_FINDStudyRootQueryRetrieveInformationModel}}, context);
  std::vector<Study> studies;
  const auto take = [&](io::Tags match) {
    Study study = study_in(match);
    if (std::ranges::count(studies, study.uid, &Study::uid) == 0) studies.push_back(std::move(study));
    if (studies.size() > most_studies)
      throw association.failure(text("over {} studies match; narrow the search", most_studies));
  };
  const auto find_by = [&](const std::string& name, const std::string& id) {
    find_all(association,
             query_of("STUDY", {{DCM_PatientName, name},
                                {DCM_PatientID, id},
                                {DCM_StudyDate, dates},
                                {DCM_ModalitiesInStudy, in_capitals(search.modality)},
                                {DCM_StudyInstanceUID, ""},
                                {DCM_StudyDescription, ""}}),
             take);
  };
  find_by(name_pattern(search.patient), "");
  if (!search.patient.empty()) find_by("", search.patient);
  if (!search.modality.empty()) {
    std::vector<Study> matching;
    for (Study& study : studies) {
      if (has_modality(association, study, in_capitals(search.modality))) matching.push_back(study);
    }
    studies = std::move(matching);
  }
  std::ranges::stable_sort(studies, std::greater(), &Study::date);
  return studies;
}

std::vector<Series> find_series(const Server& server, const std::string& study_uid, const std::string& series_uid,
                                Context& context) {
  if (study_uid.empty() && series_uid.empty()) throw UsageError("a study or a series must be named by its UID");
  Association association(server, {{UID_FINDStudyRootQueryRetrieveInformationModel}}, context);
  return series_on(association, study_uid, series_uid);
}

}  // namespace tessera::pacs
