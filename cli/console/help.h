#pragma once

#include "cli/options/options.h"

void kf_print_help(kf_program program);
