// Only a build for CUDA needs anything of this header.
#pragma once
