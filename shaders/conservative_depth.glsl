// An impostor lies in front of all of its primitive. A GPU that is told so can keep its early depth test.

#ifdef GL_ARB_conservative_depth
#extension GL_ARB_conservative_depth : enable
layout(depth_greater) out float gl_FragDepth;
#endif
