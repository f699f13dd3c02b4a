#pragma once

#include <map>
#include <memory>

#include "PlatformHelper.h"

namespace sd::ops {

struct OpRegistrator {
  static OpRegistrator& getInstance() {
    static OpRegistrator instance;
    return instance;
  }
  void registerHelper(platforms::PlatformHelper* helper) { helpers[helper->name].reset(helper); }

  std::map<std::string, std::unique_ptr<platforms::PlatformHelper>> helpers;
};

}  // namespace sd::ops
