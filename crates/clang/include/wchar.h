/* Only what the C++ library asks of it. */
#pragma once
typedef struct { unsigned __state[2]; } mbstate_t;
