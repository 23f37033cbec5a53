#include "io/formats/tables/statistics.hpp"

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/frames.hpp"
#include "core/image/uptake.hpp"
#include "core/labels/details.hpp"
#include "core/labels/label_frames.hpp"
#include "core/labels/label_sums.hpp"
#include "core/labels/layering.hpp"
#include "io/file/csv.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {
namespace {

constexpr std::size_t most_detailed = 5000;

/// `add_row(lines, row)` adds a row without its line break, and is called in parallel.
void write_rows(std::ostream& file, std::size_t rows, const std::function<void(std::string&, std::int64_t)>& add_row) {
  parallel_in_order(static_cast<std::int64_t>(rows), 1024, [&](std::int64_t begin, std::int64_t end) -> InTurn {
    std::string lines;
    for (std::int64_t row = begin; row < end; ++row) {
      add_row(lines, row);
      lines += '\n';
    }
    // The cause of a failure is only known on the thread that met it.
    return [&file, text = std::move(lines)] {
      if (!(file << text)) throw last_system_error();
    };
  });
}

void append_cells(std::string& line, std::span<const double> values) {
  for (const double value : values) {
    line += ',';
    append_cell(line, value);
  }
}

std::vector<LabelDetails> details_for(const std::vector<Label>& present, const Image& labels, const Image& measured) {
  const RunsByLabel shapes = whole_shapes(labels);
  std::vector<LabelDetails> details(present.size());
  parallel_for(std::ssize(present), 1,
               [&](std::int64_t i, std::int64_t /*end*/) { details[i] = details_of(shapes.at(present[i]), measured); });
  return details;
}

std::string detail_headers(const Image& grid, const std::string& value_unit) {
  std::string headers;
  for (const char* name : {"minimum", "maximum", "median"}) headers += "," + cell(text("{} ({})", name, value_unit));
  headers += text(",diameter ({0}),surface ({0}2)", voxel_sides(grid).unit);
  if (is_pet(grid)) headers += "," + cell(text("peak ({})", value_unit));
  return has_axial_slices(grid) ? headers + ",long_axis_mm,short_axis_mm" : headers;
}

/// For one frame. Each row begins with `row_start`.
void write_label_rows(const Labels& labels, const Image& measured, bool detailed, bool with_titles,
                      const std::string& row_start, std::ostream& file) {
  if (is_written_as_sheet(labels, measured)) return write_sheet({labels, measured}, with_titles, file, row_start);
  const SumsByLabel sums = whole_sums(sum_labels(labels.image, measured), labels.image, measured);
  const auto measure = voxel_measure(labels.image);
  const std::string unit = measured.metadata().value_unit().empty() ? "intensity" : measured.metadata().value_unit();
  std::string header =
      text("label,name,colour,voxels,{}{},{}", measure ? text("{} ({}),", measure->quantity, measure->unit) : "",
           cell("mean (" + unit + ")"), cell("deviation (" + unit + ")"));
  const std::vector<Label> present = labels_present(sums);
  detailed = detailed && present.size() <= most_detailed;
  const auto details = detailed ? details_for(present, labels.image, measured) : std::vector<LabelDetails>();
  if (detailed) header += detail_headers(measured, unit);
  const auto add_row = [&](std::string& lines, std::int64_t row) {
    const Label label = present[row];
    const LabelSums& sum = sums.of(label);
    const LabelStyle style = labels.style(label);
    lines += text("{}{},{},#{:06x},{}", row_start, label, cell(style.name), style.colour, sum.voxels);
    if (measure) append_cells(lines, std::array{static_cast<double>(sum.voxels) * measure->amount});
    append_cells(lines, std::array{sum.mean(), sum.deviation()});
    if (!detailed) return;
    const LabelDetails& own = details[row];
    append_cells(lines, std::array{own.minimum, own.maximum, own.median, own.diameter, own.surface});
    if (is_pet(measured)) append_cells(lines, std::array{own.peak});
    if (has_axial_slices(measured)) append_cells(lines, std::array{own.long_axis, own.short_axis});
  };
  if (with_titles) file << header << '\n';
  write_rows(file, present.size(), add_row);
}

}  // namespace

void write_readings(const std::vector<Reading>& readings, const Destination& to) {
  std::string table = "number,kind,quantity,value,unit,x,y,z,name,layer,frame\n";
  for (int number = 1; const Reading& reading : readings) {
    const Measurement& one = reading.measurement;
    const Vec3 at = one.points[0];
    const std::vector<Quantity> blank{{{}, NAN, {}}};
    for (const Quantity& quantity : reading.quantities.empty() ? blank : reading.quantities) {
      table += text("{},{},{},{},{},{},{},{},", number, kind_name(one.kind), quantity.name, cell(quantity.amount),
                    cell(quantity.unit), cell(at.x), cell(at.y), cell(at.z));
      table +=
          text("{},{},{}\n", cell(reading.title), cell(reading.layer), one.frame ? std::to_string(*one.frame + 1) : "");
    }
    ++number;
  }
  write_file(to, {table});
}

void write_table(const Table& table, const Destination& to) {
  std::string lines;
  const auto add_line = [&](const auto& cell_in) {
    for (const Column& column : table.columns) lines += cell_in(column) + ",";
    lines.back() = '\n';
  };
  add_line([](const Column& column) { return cell(column.title); });
  for (std::size_t row = 0; row < table.rows(); ++row)
    add_line([&](const Column& column) {
      return column.words.empty() ? cell(column.values[row]) : cell(column.words[row]);
    });
  write_file(to, {lines});
}

void write_sheet(const LabelSheet& sheet, bool with_titles, std::ostream& file, const std::string& row_start) {
  const std::vector<LabelSheet::Heading>& headings = sheet.headings();
  for (std::size_t i = 0; with_titles && i < headings.size(); ++i)
    file << cell(headings[i].title) << (i + 1 < headings.size() ? ',' : '\n');
  write_rows(file, sheet.labels().size(), [&](std::string& lines, std::int64_t row) {
    lines += row_start;
    for (int column = 0; column < std::ssize(headings); ++column) {
      if (column > 0) lines += ',';
      if (headings[column].type == LabelSheet::Type::text) {
        lines += cell(sheet.words(row, column));
      } else if (headings[column].type == LabelSheet::Type::digits) {
        lines += sheet.words(row, column);
      } else {
        append_cell(lines, sheet.number(row, column));
      }
    }
  });
}

bool is_written_as_sheet(const Labels& labels, const Image& measured) {
  const auto& attributes = labels.image.metadata().attributes;
  return measured.metadata().raster || (attributes && !attributes->measures.empty());
}

void write_statistics(const Labels& labels, const Image& measured, const Destination& to, bool brief,
                      int first_frame_number) {
  require_frames_fit("the image", measured.frames(),
                     labels.image.frames() > 1 ? labels.image.frames() : measured.frames());
  const Image& series = measured.frames() > 1 ? measured : labels.image;
  const Table places = series.frames() > 1 ? frame_columns(series, first_frame_number) : Table();
  // All frames must have the same columns.
  const bool detailed = !brief && (series.frames() == 1 || LabelFrames::of(labels).labels().size() <= most_detailed);
  write_stream(to, [&](std::ostream& file) {
    for (const Column& place : places.columns) file << cell(place.title) << ',';
    for (int frame = 0; frame < series.frames(); ++frame) {
      std::string row_start;
      for (const Column& place : places.columns)
        row_start += (place.words.empty() ? cell(place.values[frame]) : place.words[frame]) + ",";
      Labels own = labels;
      own.image = frame_for(labels.image, frame);
      write_label_rows(own, frame_for(measured, frame), detailed, frame == 0, row_start, file);
    }
  });
}

}  // namespace tessera::io
