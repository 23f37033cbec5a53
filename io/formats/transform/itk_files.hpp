// ITK's files of transforms: text, MATLAB's version 4, and HDF5.
#pragma once

#include <string>
#include <vector>

#include "io/file/path.hpp"

namespace tessera::io {

/// One transform as ITK stores it.
struct StoredTransform {
  std::string type;  ///< Such as "AffineTransform_double_3_3".
  std::vector<double> parameters{}, fixed{};

  bool is_composite() const { return type.starts_with("CompositeTransform"); }
};

/// The refusal of another program's transform.
inline constexpr const char* foreign_transform =
    "it is not a transform of ITK or ANTs. Convert one of FSL with c3d_affine_tool -fsl2ras -oitk, one of FreeSurfer "
    "with lta_convert --outitk, and one of AFNI with nitransforms";

/// Whether the file is HDF5 with ITK's group of transforms.
bool is_hdf5_transform(const Path& path);

/// All that a file lists, in its order. Throws Error if there are none, or it is cut short.
std::vector<StoredTransform> read_stored_transforms(const Path& path);

/// The contents of a file.
std::string as_itk_text(const std::vector<StoredTransform>& all);
std::string as_itk_matrices(const StoredTransform& stored);

}  // namespace tessera::io
