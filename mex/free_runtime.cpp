// A MEX file's own copy of libstdc++ takes a pool for exceptions, which it would lose on unloading.
namespace __gnu_cxx {  // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void __freeres();      // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
}

namespace {

__attribute__((destructor)) void free_runtime() { __gnu_cxx::__freeres(); }

}  // namespace
