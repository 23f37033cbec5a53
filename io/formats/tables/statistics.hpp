#pragma once

#include <ostream>
#include "core/document/readings.hpp"
#include "core/labels/label_sheet.hpp"
#include "core/task/data.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// Writes one CSV row for each label that has voxels, with units in the headers. Unless it is to be `brief`, or there
/// are over 5,000 labels, the rows end in each label's details.
/// For a raster they are the measures of core/labels/attributes.hpp, as in its polygons. Labels that overlap are each
/// measured whole. If the labels or the values have frames, so have the rows, which begin with the frame's number and
/// time.
void write_statistics(const Labels& labels, const Image& measured, const Destination& to, bool brief = false,
                      int first_frame_number = 0);

/// Whether those rows are the labels' sheet.
bool is_written_as_sheet(const Labels& labels, const Image& measured);

/// A row for each quantity of each measurement; one that has none, such as an arrow, gets a row all the same.
void write_readings(const std::vector<Reading>& readings, const Destination& to);

void write_table(const Table& table, const Destination& to);

/// A sheet's rows as CSV, with or without their titles.
void write_sheet(const LabelSheet& sheet, bool with_titles, std::ostream& file, const std::string& row_start = {});

}  // namespace tessera::io
