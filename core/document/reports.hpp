// Which report goes with a layer.
#pragma once

#include "core/document/document.hpp"

namespace tessera {

/// A report holds while one of its layers is in the document, so it comes and goes with them through undo and redo.
/// One that had no layers always does.
bool still_holds(const RunReport& report, const Document& document);

/// That of the layer's own run; or else the latest that holds on its image, of this task unless that is empty; or null.
/// A task that makes no layers, by which its runs could be chosen, has its latest whichever layer is given.
std::shared_ptr<const RunReport> report_for(const Layer& layer, const std::string& task, std::span<const PastRun> runs,
                                            const Document& document);

}  // namespace tessera
