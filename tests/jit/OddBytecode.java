// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=100
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_byte;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;

/** The compilers on code that javac never makes, and the random programs therefore lack. */
public class OddBytecode {
    private static final ClassDesc ODD = ClassDesc.of("Odd"), NUMBER = ClassDesc.of("java.util.concurrent.atomic.AtomicInteger");
    private static final MethodTypeDesc INT_TO_INT = MethodTypeDesc.of(CD_int, CD_int);

    /** The argument is local 1. */
    private static void show(String label, Consumer<CodeBuilder> body) throws ReflectiveOperationException {
        byte[] bytes = ClassFile.of().build(ODD, type -> type.withVersion(49, 0).withFlags(ACC_PUBLIC)
                .withInterfaceSymbols(ClassDesc.of(IntUnaryOperator.class.getName()))
                .withField("flag", CD_boolean, ACC_STATIC).withField("small", CD_byte, ACC_STATIC)
                .withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC,
                        code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())
                .withMethodBody("toBoolean", MethodTypeDesc.of(CD_boolean, CD_int), ACC_STATIC, code -> code.iload(0).ireturn())
                .withMethodBody("toByte", MethodTypeDesc.of(CD_byte, CD_int), ACC_STATIC, code -> code.iload(0).ireturn())
                .withMethodBody("applyAsInt", INT_TO_INT, ACC_PUBLIC, body));
        var odd = (IntUnaryOperator) new Forge(label).define("Odd", bytes).getConstructor().newInstance();
        Hot.show(label, odd::applyAsInt, 0, 1, 2, 3, 387, 5000);
    }

    private static CodeBuilder construct(CodeBuilder code) {
        return code.invokespecial(NUMBER, INIT_NAME, MethodTypeDesc.ofDescriptor("(I)V"));
    }

    private static CodeBuilder read(CodeBuilder code) {
        return code.invokevirtual(NUMBER, "get", MethodTypeDesc.of(CD_int));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        show("a boolean result", code -> code.iload(1)
                .invokestatic(ODD, "toBoolean", MethodTypeDesc.of(CD_boolean, CD_int)).ireturn());
        show("a byte result", code -> code.iload(1).invokestatic(ODD, "toByte", MethodTypeDesc.of(CD_byte, CD_int)).ireturn());
        show("narrow fields", code -> code.iload(1).putstatic(ODD, "flag", CD_boolean).iload(1).putstatic(ODD, "small", CD_byte)
                .getstatic(ODD, "flag", CD_boolean).getstatic(ODD, "small", CD_byte).iadd().ireturn());
        show("a boolean element", code -> code.iconst_1().newarray(TypeKind.BOOLEAN).dup().iconst_0().iload(1).bastore()
                .iconst_0().baload().ireturn());
        show("a loop with two entries", code -> {
            Label first = code.newLabel(), second = code.newLabel();
            code.iconst_0().istore(2).iload(1).iconst_1().iand().ifne(second)
                    .labelBinding(first).iinc(2, 3)
                    .labelBinding(second).iinc(2, 1).iinc(1, -1).iload(1).ifgt(first).iload(2).ireturn();
        });
        show("loops nested a thousand deep", code -> {
            Label[] loops = new Label[1000];
            for (int i = 0; i < loops.length; i++) {
                loops[i] = code.newBoundLabel();
                code.iinc(1, 1);
            }
            for (int i = loops.length - 1; i >= 0; i--) {
                code.iload(1).ifle(loops[i]);
            }
            code.iload(1).ireturn();
        });
        show("a loop on the operand stack", code -> {
            Label loop = code.newLabel();
            code.lconst_1().iload(1).labelBinding(loop).dup_x2().i2l().ladd().dup2_x1().pop2().iconst_1().isub().dup().ifge(loop)
                    .pop().l2i().ireturn();
        });
        show("a subroutine", code -> {
            Label routine = code.newLabel(), skip = code.newLabel();
            code.with(JsrInstruction.of(routine)).iload(1).iconst_3().if_icmplt(skip).with(JsrInstruction.of(routine))
                    .labelBinding(skip).iload(1).ireturn()
                    .labelBinding(routine).astore(2).iinc(1, 2).with(RetInstruction.of(2));
        });
        show("an object that is constructed in two places", code -> {
            Label other = code.newLabel(), done = code.newLabel();
            construct(code.new_(NUMBER).astore(2).iload(1).iconst_1().iand().ifne(other).aload(2).iconst_5()).goto_(done);
            construct(code.labelBinding(other).aload(2).iload(1));
            read(code.labelBinding(done).aload(2)).ireturn();
        });
        show("an object that waits in a local through a loop", code -> {
            Label loop = code.newLabel();
            code.new_(NUMBER).astore(2).iconst_0().istore(3).labelBinding(loop).iinc(3, 2).iinc(1, -1).iload(1).ifgt(loop);
            read(construct(code.aload(2).iload(3)).aload(2)).ireturn();
        });
        show("an object that is constructed in a handler", code -> {
            Label start = code.newLabel(), handler = code.newLabel();
            code.new_(NUMBER).astore(2).labelBinding(start).bipush(60).iload(1).iconst_2().isub().idiv().ireturn();
            read(construct(code.labelBinding(handler).pop().aload(2).iconst_4()).aload(2)).ireturn()
                    .exceptionCatchAll(start, handler, handler);
        });
        show("an object that is compared before it is constructed", code -> {
            Label isNull = code.newLabel();
            read(construct(code.new_(NUMBER).dup().dup().ifnull(isNull).iload(1))).ireturn()
                    .labelBinding(isNull).iconst_m1().ireturn();
        });
        show("locks that overlap", code -> {
            construct(code.new_(NUMBER).dup().iload(1)).astore(2);
            code.aload(0).monitorenter().aload(2).monitorenter();
            read(code.aload(0).monitorexit().aload(2).monitorexit().aload(2)).ireturn();
        });
        show("a lock that is released twice", code -> {
            Label once = code.newLabel();
            code.aload(0).monitorenter().iload(1).iconst_2().if_icmpne(once).aload(0).monitorexit()
                    .labelBinding(once).aload(0).monitorexit().iload(1).ireturn();
        });
        show("a handler that is also fallen into", code -> {
            Label start = code.newLabel(), handler = code.newLabel(), isNull = code.newLabel();
            code.labelBinding(start).bipush(60).iload(1).iconst_2().isub().idiv().istore(1).aconst_null()
                    .labelBinding(handler).ifnull(isNull).iinc(1, 100).labelBinding(isNull).iload(1).ireturn()
                    .exceptionCatchAll(start, handler, handler);
        });
        show("a handler that loops back", code -> {
            Label start = code.newLabel(), handler = code.newLabel();
            code.labelBinding(start).bipush(60).iload(1).iconst_3().iand().idiv().ireturn()
                    .labelBinding(handler).pop().iinc(1, 1).goto_(start).exceptionCatchAll(start, handler, handler);
        });
        show("a catch type that has not been resolved", code -> {
            Label start = code.newLabel(), handler = code.newLabel();
            code.labelBinding(start).bipush(60).iload(1).iconst_2().isub().idiv().ireturn()
                    .labelBinding(handler).iconst_m1().ireturn()
                    .exceptionCatch(start, handler, handler, ClassDesc.of("java.nio.ReadOnlyBufferException"))
                    .exceptionCatchAll(start, handler, handler);
        });
    }
}
