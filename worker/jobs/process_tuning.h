// Settings of the allocator and of OpenMP that suit the engine's work.
#pragma once

namespace tabgen {

// Call it first in main, before any thread starts.
void TuneProcess();

// Gives the memory that is free back to the system.
void ReleaseFreeMemory();

}  // namespace tabgen
