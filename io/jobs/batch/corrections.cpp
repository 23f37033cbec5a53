#include "io/jobs/batch/corrections.hpp"

#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "io/file/export.hpp"
#include "io/file/side_files.hpp"
#include "io/formats/open.hpp"
#include "io/formats/pictures/png.hpp"
#include "io/formats/save.hpp"
#include "io/jobs/cases/derived_files.hpp"
#include "io/jobs/cases/results_case.hpp"
#include "io/jobs/results/outcome.hpp"

namespace tessera::io {
namespace {

/// `base` is the name of the three files without their endings.
void measure_again(const Case& scan, const CaseFile& file, const Path& base, const std::string& checksum,
                   std::span<const Task> tasks) {
  Context context;
  const NamedData opened = open_data(file.path, context, {.as_labels = true});
  const Data labels = about_file(file.path, [&] { return converted(opened.data, Kind::labels); });
  Image values = grid_of(labels);
  if (scan.scan.path.empty()) {
    values.set_validity(Image::zeros(SampleType::uint8, values.size()));
  } else {
    const Image series = open_image(scan.scan.path, context, scan.scan.options);
    values = values_on(values, values.frames() > 1 ? series : series.frame(0));
  }
  std::filesystem::create_directories(base.parent_path());
  Export files(base.string() + ".csv");
  const auto to = [&](const char* ending) {
    return Destination(files.transaction(), base.filename().string() + ending);
  };
  const Data rows = DerivedFiles(file.path, tasks).for_table(std::get<Labels>(labels), context);
  save({file.title, rows}, {values, values, file.role != Role::objects}, to(".csv"));
  write_png(picture_of(labels, scan.scan.path.empty() ? Image() : values, context), to(".png"));
  write_file(to(".source"), {checksum});
  files.commit();
}

}  // namespace

void take_corrections(CaseState& one, const Path& case_folder, std::span<const Task> tasks) {
  for (const Case& scan : results_by_input(case_folder, tasks)) {
    for (const CaseFile& file : scan.files) {
      const std::string checksum = file.is_labels ? checksum_if_edited(file.path) : "";
      if (checksum.empty()) continue;
      const Path name = file.path.lexically_relative(case_folder);
      const Path base = "tessera-corrections" / without_gz(name).replace_extension();
      Correction correction{name, file.table, base.string() + ".csv", base.string() + ".png"};
      try {
        const Path source = case_folder / (base.string() + ".source");
        const auto is_there = [&](const std::string& made) { return std::filesystem::exists(case_folder / made); };
        if (!is_there(correction.table) || !is_there(correction.picture) || open_text(source).content != checksum)
          about_file(file.path, [&] { measure_again(scan, file, case_folder / base, checksum, tasks); });
      } catch (const Error& error) {
        one.warnings.push_back(text("The corrected labels could not be measured: {}", error.what()));
        correction.table.clear();
        correction.picture.clear();
      }
      one.corrections.push_back(correction);
    }
  }
}

}  // namespace tessera::io
