// libnd4j's conv2d and its gradient from Java, through JNA, on the GPU if there is one.
//
//   java -cp /usr/share/java/jna.jar -Djna.library.path=build/lib examples/java/Convolution.java
import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.util.Arrays;

public class Convolution {
  // dnnshim is for 64-bit systems, so a size_t is a long.
  public interface Dnnshim extends Library {
    int dnnshimCreate(PointerByReference handle);
    int dnnshimDestroy(Pointer handle);
    String dnnshimGetLastError();
    int dnnshimMalloc(Pointer handle, PointerByReference memory, long bytes);
    int dnnshimFree(Pointer handle, Pointer memory);
    int dnnshimUpload(Pointer handle, Pointer to, float[] from, long bytes);
    int dnnshimDownload(Pointer handle, float[] to, Pointer from, long bytes);
    int dnnshimNd4jInitShapeInfo(
        Pointer shapeInfo, int type, byte order, long rank, long[] extents, long[] strides);
    // A dnnshimNd4jArray_t is two pointers, so a list of them is a list of pointers.
    int dnnshimNd4jRun(Pointer handle, String op, Pointer[] inputs, long inputCount,
        Pointer[] outputs, long outputCount, long[] iArgs, long iArgCount, double[] tArgs,
        long tArgCount);
  }

  static final int DNNSHIM_DATA_FLOAT = 0;
  static final Dnnshim dnnshim = Native.load("dnnshim", Dnnshim.class);
  static Pointer handle;

  static void check(int status) {
    if (status != 0) throw new IllegalStateException(dnnshim.dnnshimGetLastError());
  }

  // Floats on the handle's device, in c order.
  static class Array implements AutoCloseable {
    final Memory shapeInfo;
    final Pointer data;
    final int count;

    Array(float[] values, long... extents) {
      count = values.length;
      shapeInfo = new Memory(Long.BYTES * (2L * extents.length + 4));
      check(dnnshim.dnnshimNd4jInitShapeInfo(
          shapeInfo, DNNSHIM_DATA_FLOAT, (byte) 'c', extents.length, extents, null));
      PointerByReference memory = new PointerByReference();
      check(dnnshim.dnnshimMalloc(handle, memory, (long) Float.BYTES * count));
      data = memory.getValue();
      check(dnnshim.dnnshimUpload(handle, data, values, (long) Float.BYTES * count));
    }

    @Override
    public String toString() {
      float[] values = new float[count];
      check(dnnshim.dnnshimDownload(handle, values, data, (long) Float.BYTES * count));
      return Arrays.toString(values);
    }

    @Override
    public void close() {
      check(dnnshim.dnnshimFree(handle, data));
    }
  }

  static Pointer[] list(Array... arrays) {
    return Arrays.stream(arrays)
        .flatMap(array -> Arrays.stream(new Pointer[] {array.data, array.shapeInfo}))
        .toArray(Pointer[]::new);
  }

  static void run(String op, Pointer[] inputs, Pointer[] outputs, long[] iArgs) {
    check(dnnshim.dnnshimNd4jRun(handle, op, inputs, inputs.length / 2, outputs,
        outputs.length / 2, iArgs, iArgs.length, null, 0));
  }

  public static void main(String[] arguments) {
    PointerByReference made = new PointerByReference();
    check(dnnshim.dnnshimCreate(made));
    handle = made.getValue();
    long[] iArgs = {2, 2, 1, 1, 0, 0, 1, 1, 0}; // window, stride, padding, dilation and VALID
    try (Array x = new Array(new float[] {1, 2, 3, 4, 5, 6, 7, 8, 9}, 1, 1, 3, 3);
        Array w = new Array(new float[] {1, 0, 0, 2}, 2, 2, 1, 1);
        Array y = new Array(new float[4], 1, 1, 2, 2);
        Array dy = new Array(new float[] {1, 1, 1, 1}, 1, 1, 2, 2);
        Array dx = new Array(new float[9], 1, 1, 3, 3);
        Array dw = new Array(new float[4], 2, 2, 1, 1)) {
      run("conv2d", list(x, w), list(y), iArgs);
      run("conv2d_bp", list(x, w, dy), list(dx, dw), iArgs);
      System.out.println("y  " + y + "\ndx " + dx + "\ndw " + dw);
    }
    check(dnnshim.dnnshimDestroy(handle));
  }
}
