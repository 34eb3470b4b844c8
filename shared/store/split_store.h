#pragma once

#include "shared/store/store.h"

namespace sidekey {

// Keeps scratch files in `near` and all others in `far`, as one store. It suits workers that all
// reach `near`; to any other, a scratch file there is lost, and is made again.
std::unique_ptr<Store> split_store(std::unique_ptr<Store> far, const std::string& near);

}  // namespace sidekey
