// More about the landscape sample, for tasks that need classes or a second date.
#pragma once

#include "core/samples/phantom.hpp"

namespace tessera {

/// Its true cover: 1 field, 2 wood, 3 water, 4 road and 5 roof.
Labels landscape_cover(Extent size);

/// The same ground in other light, after some fields have been built over. The truth is 1 where nothing changed and 2
/// where it did.
Phantom later_landscape(Extent size);

}  // namespace tessera
