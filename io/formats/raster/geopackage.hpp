// Whose the layers of a GeoPackage are. Users add layers and styles to these files, and a GIS changes their bytes by
// merely showing them, so the record is kept for each layer: its description holds a checksum of its name and rows.
#pragma once

#include <string>
#include <vector>

#include "io/file/destination.hpp"
#include "io/formats/raster/database.hpp"

namespace tessera::io::gdal {

/// The name of the layer for a level, which counts from 0: `name`, `name_2` and so on.
std::string layer_name(const std::string& name, std::size_t level);

/// Of a row's values as SQLite gives them back.
std::uint64_t checksum_of_row(std::span<const Cell> cells);

/// Records a layer as Tessera's, given the sum of the checksums of its rows.
void sign_layer(const Database& package, const std::string& layer, std::uint64_t sum_of_checksums);

/// Throws Error unless a GeoPackage can take so many levels of `name` and lose nothing of the user's. The file must be
/// part of a transaction.
void require_free_layers(const Destination& file, const std::string& name, std::size_t levels);

/// If the GeoPackage that is there holds anything but Tessera's own levels of `name`, stages a copy of it. Returns the
/// layers of that copy which are to be deleted. The file must be part of a transaction.
std::vector<std::string> stage_earlier_package(const Destination& file, const std::string& name);

/// Whether the file is a GeoPackage with nothing but layers called `name`, `name_2` and so on, whoever made them.
bool holds_only_levels_of(const Path& path, const std::string& name);

/// Throws the Error that says why a layer that is there will not be replaced.
[[noreturn]] void refuse_layer(const std::string& layer);

}  // namespace tessera::io::gdal
