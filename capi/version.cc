#include "tenon/version.h"

#include "core/base/os/cpu.h"
#include "core/base/version.h"

static_assert(TENON_VERSION_MAJOR == tenon::kVersionMajor &&
              TENON_VERSION_MINOR == tenon::kVersionMinor &&
              TENON_VERSION_PATCH == tenon::kVersionPatch);

uint32_t tenon_version() { return TENON_VERSION; }

const char* tenon_isa() { return tenon::IsaName(tenon::ActiveIsa()).data(); }
