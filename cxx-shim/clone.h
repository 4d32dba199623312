// Copying a function's body.
#pragma once

#include "support.h"
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace whittle {

// Fills the empty function To. Uses keep their order, on which the back end's output depends.
void cloneBody(llvm::Function &From, llvm::Function &To, llvm::ValueToValueMapTy &Map,
               llvm::ValueMaterializer *Globals = nullptr);

} // namespace whittle
