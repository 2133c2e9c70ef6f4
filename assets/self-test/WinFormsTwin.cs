// The twin test's scenes, in WinForms.
using System;
using System.Drawing;
using System.Runtime.InteropServices;
using System.Windows.Forms;

class WinFormsTwin : Twin {
  readonly Form form = new Form {
    Text = "Twin", StartPosition = FormStartPosition.Manual, Bounds = new Rectangle(100, 100, 440, 340),
    Font = new Font("Segoe UI", 12, GraphicsUnit.Pixel),
  };
  Control field;

  [DllImport("user32.dll")]
  static extern bool SetProcessDPIAware();

  [STAThread]
  static void Main() {
    SetProcessDPIAware();
    Application.EnableVisualStyles();
    var twin = new WinFormsTwin();
    twin.form.Shown += delegate { twin.Listen(); };
    Application.Run(twin.form);
  }

  protected override void OnOwnThread(Action work) { form.Invoke(work); }

  T Add<T>(T control, string name, int y, int height) where T : Control {
    control.Name = control.AccessibleName = name;
    control.SetBounds(20, y, 300, height);
    form.Controls.Add(control);
    return control;
  }

  protected override void Show(string scene) {
    while (form.Controls.Count > 0) form.Controls[0].Dispose();
    var other = Add(new TextBox(), "Other", 10, 24);
    var said = Add(new Label(), null, 210, 20);
    if (scene == "radio") Add(new RadioButton { Text = "First", Checked = true }, "First", 80, 26);
    field = Add(Make(scene, said), "Field", 50, scene == "notes" || scene.EndsWith("list") ? 150 : 26);
    Add(new Button { Text = "Save" }, "Save", 240, 26).Click += delegate { Hear("saved", true); };
    form.Activate();
    other.Focus();
    form.Refresh();
  }

  Control Make(string scene, Label said) {
    if (scene == "text" || scene == "notes") {
      var box = new TextBox { Text = "old", Multiline = scene == "notes", AcceptsReturn = true };
      box.TextChanged += delegate { Hear("TextChanged", box.Text); };
      box.KeyUp += delegate { Hear("KeyUp", box.Text); };
      box.Validated += delegate { Hear("kept", box.Text); };
      return box;
    }
    if (scene == "button") {
      var button = new Button { Text = "Field" };
      button.Click += delegate { HearClick(); said.Text = "Pressed"; };
      return button;
    }
    if (scene == "check") {
      var box = new CheckBox { Text = "Field" };
      box.CheckedChanged += delegate { Hear("CheckedChanged", box.Checked); };
      box.Click += delegate { Hear("kept", box.Checked); };
      return box;
    }
    if (scene == "radio") {
      var button = new RadioButton { Text = "Field" };
      button.CheckedChanged += delegate { Hear("CheckedChanged", button.Checked); };
      button.Click += delegate { Hear("kept", button.Checked); };
      return button;
    }
    if (scene == "slider") {
      var bar = new TrackBar { Maximum = 10, Value = 2, AutoSize = false, TickStyle = TickStyle.None };
      bar.ValueChanged += delegate { Hear("ValueChanged", bar.Value); };
      bar.Scroll += delegate { Hear("kept", bar.Value); };
      return bar;
    }
    if (scene.EndsWith("dropdown")) {
      var box = new ComboBox { DropDownStyle = ComboBoxStyle.DropDownList };
      box.Items.AddRange(RowsOf(scene));
      box.SelectedIndex = 0;
      box.SelectedIndexChanged += delegate { Hear("SelectedIndexChanged", box.SelectedItem); };
      box.SelectionChangeCommitted += delegate { Hear("kept", box.SelectedItem); };
      return box;
    }
    var list = new ListBox();
    list.Items.AddRange(RowsOf(scene));
    list.SelectedIndex = 0;
    list.SelectedIndexChanged += delegate { Hear("kept", list.SelectedItem); };
    return list;
  }

  protected override object Place(string part) {
    var control = form.Controls[part] ?? field;
    var at = new Point(10, control.Height / 2);
    var list = control as ListBox;
    var box = control as ComboBox;
    if (part == "Options" && !(box != null && box.DroppedDown)) return null;
    if (list != null) at.Y = list.GetItemRectangle(list.Items.IndexOf(part)).Top + list.ItemHeight / 2;
    // The thumb's way ends about 13 px from each edge.
    if (control is TrackBar) at.X = 13 + (control.Width - 26) * int.Parse(part) / 10;
    if (!control.ClientRectangle.Contains(at)) return null;
    at = control.PointToScreen(at);
    return Json.Point(at.X, at.Y);
  }
}
