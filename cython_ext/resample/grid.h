/* Averaging every pixel of a huge photograph costs several times what the network does. So beyond
 * the size of 4K video, a grid of its pixels stands in for it. */
#pragma once

#define GRID 480
#define LEAST_SPACING 5
#define LEAST_SAMPLES 3 /* along each side of an output pixel */
