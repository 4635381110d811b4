#pragma once

/* Unsets the environment variables that make Mesa crash or draw blank frames, and sets its thread
 * count. Call it once, while no other thread reads the environment. */
void kf_mesa_configure(int core_count, bool is_render_bound);
