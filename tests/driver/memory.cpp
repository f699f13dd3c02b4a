// Plain allocations, and copies. The host's memory is never freed, so a late use is only a fault.
#include <cstdlib>
#include <cstring>

#include "state.h"

namespace standin_driver {
namespace {

int move(void* to, const void* from, size_t bytes, void* stream) {
  const auto held = lock();
  std::vector<Access> accesses;
  if (Block* const block = block_at(from)) accesses.push_back({block, block->id, false});
  if (Block* const block = block_at(to)) accesses.push_back({block, block->id, true});
  enqueue(stream_of(stream), accesses, "a copy");
  if (kHoldsData && to != from) std::memmove(to, from, bytes);
  return in_context();
}

}  // namespace

Block* block_at(const void* address) {
  const auto next = state.blocks.upper_bound(static_cast<const char*>(address));
  if (next == state.blocks.begin()) return nullptr;
  Block& block = std::prev(next)->second;
  return address < block.data + block.bytes ? &block : nullptr;
}

size_t resident_bytes(const Pool* of) {
  size_t bytes = 0;
  for (const auto& [start, block] : state.blocks) {
    if (block.resident && (of == nullptr || block.pool == of)) bytes += block.bytes;
  }
  return bytes;
}

Block* new_block(size_t bytes) {
  void* memory = nullptr;
  if (resident_bytes() + bytes > state.capacity || posix_memalign(&memory, 256, bytes) != 0)
    return nullptr;
  Block& block = state.blocks[static_cast<char*>(memory)];
  block.data = static_cast<char*>(memory);
  block.bytes = bytes;
  block.context = current_context();
  block.id = ++state.allocations;
  return &block;
}

void trim(const Pool* pool, size_t keep) {
  size_t bytes = resident_bytes(pool);
  for (auto& [start, block] : state.blocks) {
    if (bytes <= keep) return;
    if (block.pool != pool || !block.freed || !block.resident || !state.finished.covers(block.uses))
      continue;
    block.resident = false;
    bytes -= block.bytes;
  }
}

DRIVER_EXPORT int cuMemAlloc_v2(void** memory, size_t bytes) {
  const auto held = lock();
  if (const int error = unless_capturing()) return error;
  const Block* const block = new_block(bytes);
  return block != nullptr ? give(memory, block->data) : kOutOfMemory;
}

DRIVER_EXPORT int cuMemFree_v2(char* memory) {
  const auto held = lock();
  if (const int error = unless_capturing()) return error;
  if (memory == nullptr) return 0;
  Block* const block = block_at(memory);
  if (block == nullptr || block->data != memory || block->freed) std::abort();
  wait_for(state.queued, "cuMemFree");
  block->freed = true;
  block->resident = false;
  return 0;
}

DRIVER_EXPORT int cuMemGetInfo_v2(size_t* free, size_t* total) {
  const auto held = lock();
  *total = state.capacity;
  *free = state.capacity - std::min(resident_bytes(), state.capacity);
  return in_context();
}

DRIVER_EXPORT int cuPointerGetAttribute(void* value, int attribute, const char* address) {
  const auto held = lock();
  const Block* const block = block_at(address);
  if (block == nullptr || block->freed) return kInvalidValue;
  if (attribute == 1) *static_cast<void**>(value) = block->context;
  if (attribute == 2) *static_cast<unsigned*>(value) = 2;
  if (attribute == 7) *static_cast<unsigned long long*>(value) = block->id;
  return 0;
}

DRIVER_EXPORT int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes, void* stream) {
  return move(to, from, bytes, stream);
}
DRIVER_EXPORT int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes, void* stream) {
  return move(to, from, bytes, stream);
}
DRIVER_EXPORT int cuMemcpyDtoDAsync_v2(void* to, const void* from, size_t bytes, void* stream) {
  return move(to, from, bytes, stream);
}

DRIVER_EXPORT int cuMemsetD8Async(void* to, unsigned char value, size_t bytes, void* stream) {
  if (kHoldsData) std::memset(to, value, bytes);
  return move(to, to, bytes, stream);
}

DRIVER_EXPORT int cuMemsetD32Async(unsigned* to, unsigned value, size_t count, void* stream) {
  if (kHoldsData) std::fill_n(to, count, value);
  return move(to, to, count * sizeof value, stream);
}

}  // namespace standin_driver
