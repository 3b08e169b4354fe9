// A proxy lies before all of its solid. A GPU that is told so skips the pixels where the proxy is already hidden.

#ifdef GL_ARB_conservative_depth
#extension GL_ARB_conservative_depth : enable
layout(depth_greater) out float gl_FragDepth;
#endif
