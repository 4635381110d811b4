#pragma once

/* Configures the allocator, the environment and stdio. Call it before starting threads. */
void kf_tune_process(void);
